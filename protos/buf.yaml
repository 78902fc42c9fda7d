version: v2
lint:
  use: [STANDARD]
  except:
    # Methods that act on one thing share its message, such as AgentRef or Turn.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use: [FILE]
  # Only Kibitz's own services speak these, and they are upgraded together.
  ignore: [kibitz/contracts/v1]
