"""System calls that a sandbox is refused, as the classic BPF program that bubblewrap takes."""

import errno
import platform
import struct

from kibitz.code_exec.backends.backend import NoSandboxError

_MACHINES = ("x86_64", "aarch64")
_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_SOCKET = (41, 198)
_REFUSED = {
    # They hold memory that shows in no process.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # Key rings are inherited from the host.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Wide parts of the kernel, of no use to a calculation.
    "bpf": (321, 280),
    "io_uring_setup": (425, 425),
    "perf_event_open": (298, 241),
    "ptrace": (101, 117),
    "userfaultfd": (323, 282),
}
# No network namespace keeps a virtual machine's socket from its host.
_AF_VSOCK = 40
_FIRST_X32_CALL = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_FIELD, _ARCHITECTURE_FIELD, _FIRST_ARGUMENT_FIELD = 0, 4, 16
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)


def program() -> bytes:
    if platform.machine() not in _MACHINES:
        raise NoSandboxError(f"Kibitz cannot use bubblewrap on {platform.machine()}. Set KIBITZ_SANDBOX=docker.")
    machine = _MACHINES.index(platform.machine())
    # Each is an operation, how many to skip if it holds, how many if not, and an operand.
    instructions = [
        (_LOAD, 0, 0, _ARCHITECTURE_FIELD),
        (_IF_EQUAL, 1, 0, _ARCHITECTURE[machine]),
        _REFUSE,
        (_LOAD, 0, 0, _NUMBER_FIELD),
        (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL),
        _REFUSE,
    ]
    for numbers in _REFUSED.values():
        instructions += [(_IF_EQUAL, 0, 1, numbers[machine]), _REFUSE]
    instructions += [
        (_IF_EQUAL, 0, 3, _SOCKET[machine]),
        (_LOAD, 0, 0, _FIRST_ARGUMENT_FIELD),
        (_IF_EQUAL, 0, 1, _AF_VSOCK),
        _REFUSE,
        _ALLOW,
    ]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in instructions)
