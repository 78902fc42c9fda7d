# A container for each sandbox, for a host where bubblewrap cannot make user namespaces. `code-exec` then holds the
# engine's socket, which is as good as root on the host. docs/operations.md has the steps.
services:
  code-exec: &starts-containers
    environment:
      KIBITZ_SANDBOX: docker
      KIBITZ_SANDBOX_IMAGE:
    security_opt: !override ["no-new-privileges:true"]
    group_add: ["${DOCKER_GROUP:?set it to the id of the group that owns the Docker socket}"]
    volumes: ["${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock"]

  kibitz: *starts-containers
