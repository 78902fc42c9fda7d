import pytest

from kibitz.contracts.stored.v1.message_pb2 import File
from kibitz.contracts.v1.code_exec_pb2 import RUN_STATUS_CRASHED, RUN_STATUS_FAILED, RUN_STATUS_OK, SandboxFile
from kibitz.contracts.v1.state_pb2 import PutFileRequest
from kibitz.contracts.v1.state_rpc import StateClient
from kibitz.contracts.v1.turn_pb2 import Room
from kibitz.tag_interpreter.clients.sandbox import transcript
from tests.code_exec.conftest import variables_lost

PNG = b"\x89PNG"


def contents(result):
    return {file.name: file.content for file in result.files}


async def test_cells_run_as_in_a_notebook(sandbox):
    cells = {
        "x = 6": "",
        "print(x * 7)": "42",
        "'añ' + '😀'": "'añ😀'",
        "print('first', end=''); x": "first\n6",
        "x;": "",
        "None": "",
        "import sys; print(1); print(2, file=sys.stderr); display(3)": "1\n2\n3",
        "%matplotlib inline\nif x:\n    !echo hello": "hello",
        "text = '''\n!not a command\n'''\r\ntext": r"'\n!not a command\n'",
        "import os; _ = os.write(1, b'a\\xff\\0')": "a��",
        "print('before'); exit()": "before",
        "import multiprocessing as m\ndef f(n): return n * x\nwith m.Pool(2) as p: y = p.map(f, [1, 2])\ny": "[6, 12]",
        "if not os.fork(): x = 0": "",
        "x": "6",
    }
    for code, expected in cells.items():
        result = await sandbox.python(code)
        assert (result.status, transcript(result)) == (RUN_STATUS_OK, expected), code


async def test_a_traceback_shows_only_the_lines_of_the_cells(sandbox):
    await sandbox.python("import json\ndef read(text):\n    return json.loads(text)")

    result = await sandbox.python("print('started')\nread('{')")

    lines = [line for line in result.output.splitlines() if line.strip(" ^~")]
    assert result.status == RUN_STATUS_FAILED
    assert lines[:-1] == [
        "started",
        "Traceback (most recent call last):",
        '  File "<cell 2>", line 2, in <module>',
        "    read('{')",
        '  File "<cell 1>", line 3, in read',
        "    return json.loads(text)",
    ]
    assert lines[-1].startswith("json.decoder.JSONDecodeError: Expecting")
    assert "SyntaxError: '(' was never closed" in (await sandbox.python("x = (")).output
    assert "EOFError" in (await sandbox.python("input()")).output


async def test_an_interpreter_that_ends_costs_its_variables(sandbox):
    crash = await sandbox.python("x = 1; print('last words'); import os; os._exit(3)")
    after = await sandbox.python("'x' in globals()")

    assert (crash.status, crash.output, variables_lost(crash)) == (RUN_STATUS_CRASHED, "last words\n", True)
    assert (after.output, variables_lost(after)) == ("False", True)
    assert "variables and files of earlier runs are gone" in transcript(after)
    assert not variables_lost(await sandbox.python("1"))


async def test_files_go_in_and_only_new_or_changed_ones_come_out(sandbox):
    files = [SandboxFile(name="in/días 1.txt", content=b"\0\xff"), SandboxFile(name="tool.py", content=b"N = 1")]
    written = await sandbox.write(files)
    made = await sandbox.python("import tool; print(tool.N); _ = open('a.csv', 'w').write('a')")
    changed = await sandbox.shell("cat in/* > copy; echo more >> a.csv; echo said > /dev/stderr; exit 3")
    linked = await sandbox.python("import os; os.symlink('/dev/zero', 'link'); os.mkfifo('pipe')")
    rewritten = await sandbox.shell("printf b > same", [SandboxFile(name="same", content=b"a")])

    assert (written.status, contents(written)) == (RUN_STATUS_OK, {})
    assert (made.output, contents(made), made.files[0].media_type) == ("1\n", {"a.csv": b"a"}, "text/csv")
    assert (changed.status, changed.output) == (RUN_STATUS_FAILED, "said\nExit status 3.")
    assert contents(changed) == {"copy": b"\0\xff", "a.csv": b"amore\n"}
    assert (linked.status, contents(linked)) == (RUN_STATUS_OK, {})
    assert contents(rewritten) == {"same": b"b"}


async def test_files_past_the_limits_stay_inside_and_are_named(sandbox):
    many = await sandbox.python("for n in range(22): open(f'{n:02}', 'w').close()")
    large = await sandbox.python("open('large', 'wb').truncate(26 * 2**20); open('small', 'w').close()")

    assert len(many.files) == 20
    assert many.notices[0].startswith("Not handed out: 20, 21.")
    assert list(contents(large)) == ["small"]
    assert large.notices[0].startswith("Not handed out: large.")


async def test_uploads_are_put_inside_once_for_each_sandbox(backend, start):
    replica = await start(sandbox_disk_mb=1)
    state, room = replica.runtime.client(StateClient), Room(agent="bot", owner="ann", name="chat")
    uploads = [
        await state.put_file(PutFileRequest(room=room, user="ann", name=name, content=content))
        for name, content in {"large.bin": bytes(2**21), "data.csv": b"a,b"}.items()
    ]
    sandbox = replica.sandbox(uploads=[*uploads, File(id="erased", name="old.txt")])

    first = await sandbox.shell("ls; echo ,c >> data.csv")
    second = await sandbox.shell("cat data.csv")
    await sandbox.python("import os; os._exit(0)")

    assert first.output == "data.csv\n"
    assert "large.bin is not in the sandbox. The disk is full" in first.notices[0]
    assert "old.txt is not in the sandbox. It is no longer stored" in first.notices[1]
    assert transcript(second) == "a,b,c"
    assert (await sandbox.shell("cat data.csv")).output == "a,b"


@pytest.mark.slow
async def test_plots_come_back_as_png(sandbox):
    drawn = await sandbox.python(
        "import matplotlib.pyplot as plt, numpy as np, pandas as pd\n"
        "table = pd.DataFrame({'n': np.arange(4)})\n"
        "plt.plot(table.n); plt.show()\n"
        "plt.bar(table.n, table.n)\n"
        "print(table.n.sum())"
    )
    from_script = await sandbox.shell("python -c 'import matplotlib.pyplot as p; p.plot([1]); p.show()'")

    assert transcript(drawn) == "6"
    assert [(plot.name, plot.content[:4]) for plot in drawn.plots] == [("plot-1.png", PNG), ("plot-2.png", PNG)]
    assert drawn.plots[0].content != drawn.plots[1].content
    assert [(plot.name, plot.media_type) for plot in from_script.plots] == [("plot-3.png", "image/png")]
    assert not (await sandbox.python("1")).plots


async def test_bad_requests_are_refused_with_their_cause(start):
    sandbox = (await start(sandbox="off")).sandbox()
    refusals = [
        *[("cannot name a file", [SandboxFile(name=name)]) for name in ("../up", "/etc/x", "", ".", "a\0", "n" * 201)],
        ("up to 20 files", [SandboxFile(name=str(number)) for number in range(21)]),
        ("25 MiB", [SandboxFile(name="large", content=bytes(25 * 2**20 + 1))]),
    ]
    for cause, files in refusals:
        result = await sandbox.write(files)
        assert result.status == RUN_STATUS_FAILED
        assert cause in transcript(result)
    assert "The limit is 100,000" in transcript(await sandbox.python("#" * 100_001))
