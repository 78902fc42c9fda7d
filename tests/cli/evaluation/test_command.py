from tests.support.eval_command import run_eval

MANIFEST = """
catalog:
  items:
    - {id: 1, name: Sencha, category: Tea}
    - {id: 2, name: Santos, category: Coffee}
"""
CONVERSATIONS = """\
Wrong:
  - say: I would like some tea
    items: Santos
Right, and not affected by the other:
  - say: I would like some tea
    items: Sencha
"""


def test_differences_are_printed_and_the_database_in_service_is_left_alone(tmp_path):
    (tmp_path / "drinks.yaml").write_text(MANIFEST)
    (tmp_path / "drinks.eval.yaml").write_text(CONVERSATIONS)
    in_service = tmp_path / "in-service.db"

    run = run_eval(tmp_path, "drinks.yaml", "drinks.eval.yaml", KIBITZ_DATABASE_URL=f"sqlite:///{in_service}")

    lines = [line.strip() for line in run.stdout.splitlines()]
    assert lines[:3] == ["FAIL Wrong", "drinks.eval.yaml, line 2", "> I would like some tea"], run.stderr
    assert lines[-3:] == [
        "items: expected Santos; got Sencha (1)",
        "ok   Right, and not affected by the other",
        "1 of 2 conversations passed, with no model.",
    ]
    assert run.returncode == 1
    assert not in_service.exists()


def test_a_missing_file_is_a_plain_error(tmp_path):
    (tmp_path / "drinks.yaml").write_text(MANIFEST)
    run = run_eval(tmp_path, "drinks.yaml", "absent.yaml")
    assert (run.returncode, run.stderr) == (1, "error: absent.yaml: no such file.\n")
