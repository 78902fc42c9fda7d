"""The protobuf contracts, and the code generated from them. `protos/README.md` says which may change."""
