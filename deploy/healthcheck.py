"""Exits with 0 if this container's gRPC port says that it serves. It imports nothing of Kibitz, for it runs often."""

import os
import sys

import grpc

# A HealthCheckResponse whose status is SERVING. Importing protobuf to read it would double the cost.
_SERVING = b"\x08\x01"


def main() -> None:
    address = f"127.0.0.1:{os.environ['KIBITZ_GRPC_PORT']}"
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/grpc.health.v1.Health/Check")
        try:
            answer = check(b"", timeout=5)
        except grpc.RpcError as error:
            sys.exit(f"{address} does not answer: {error.details()}")
    if answer != _SERVING:
        sys.exit("It is stopping.")


if __name__ == "__main__":
    main()
