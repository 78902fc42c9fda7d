"""Writes the messages, typed clients and servicer bases beside the .proto files."""

import importlib
import subprocess
import sys
from pathlib import Path

import jinja2
from google.protobuf.descriptor import Descriptor

from kibitz.contracts.rpc import python_name

SCRIPTS = Path(__file__).resolve().parent
PROTOS = SCRIPTS.parent / "protos"


def module_of(message: Descriptor) -> Path:
    return Path(message.file.name.replace(".proto", "_pb2"))


def run(*module_and_arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *module_and_arguments], check=True, cwd=PROTOS)


def main() -> None:
    sources = sorted(path.relative_to(PROTOS) for path in PROTOS.rglob("*.proto"))
    run("grpc_tools.protoc", "-I.", "--python_out=.", "--pyi_out=.", *sources)

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(SCRIPTS), trim_blocks=True)
    templates.filters["snake"] = python_name
    templates.filters["type"] = lambda message: f"{module_of(message).name}.{message.name}"
    for source in sources:
        own = source.with_name(f"{source.stem}_pb2")
        file = importlib.import_module(".".join(own.parts)).DESCRIPTOR
        for service in file.services_by_name.values():
            used = {module_of(kind) for method in service.methods for kind in (method.input_type, method.output_type)}
            imports = [f"from {'.'.join(module.parent.parts)} import {module.name}" for module in sorted({own, *used})]
            code = templates.get_template("rpc.py.jinja").render(
                file=file, service=service, module=own.name, imports=imports
            )
            target = PROTOS / source.with_name(f"{source.stem}_rpc.py")
            target.write_text(code)
            run("ruff", "check", "--quiet", "--select=I,F401", "--fix", target)
            run("ruff", "format", "--quiet", target)


if __name__ == "__main__":
    main()
