"""The bus between processes: NATS 2.9 or newer, with JetStream."""
