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
  # Only services speak these, and nothing that a release stored is read with them.
  ignore:
    - kibitz/contracts/v1/intent.proto
    - kibitz/contracts/v1/response.proto
    - kibitz/contracts/v1/retrieval.proto
