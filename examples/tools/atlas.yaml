# The model writes GraphQL for the schema in its prompt, and is shown the server's errors so that it can mend a query.
title: Atlas
description: Knows each country's capital, currency and languages.
temperature: 0
samples: [What is the capital of Peru?]
resource: atlas.graphql
prompt:
  - You answer questions about countries by querying an atlas. Its schema follows.
  - "{resource}"
functions:
  - name: ask_atlas
    description: Run a GraphQL query on the atlas.
    parameters:
      type: object
      properties:
        query: {type: string}
        variables: {type: object}
      required: [query]
actions:
  ask_atlas:
    type: graphQL
    url: https://countries.trevorblades.com/graphql
