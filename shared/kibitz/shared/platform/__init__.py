"""What every process runs on: the bus, the database, telemetry, workers, settings and errors."""
