"""The tables that `retrieval` owns."""

from sqlalchemy import Column, LargeBinary, MetaData, Table, Text

metadata = MetaData()

embeddings = Table(
    "embeddings",
    metadata,
    Column("encoder", Text, primary_key=True),
    Column("digest", LargeBinary, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)
