title: Tea shop
catalog:
  domain: teas
  items: teas.csv
  reviews: reviews.csv
  constraints:
    - {key: colour, description: The kind of tea.}
  filters:
    - {type: word_in, keys: colour, field: colour}
    - {type: item, keys: recommended_items}
  offer_size: 1
memory: {sleep_at: []}
