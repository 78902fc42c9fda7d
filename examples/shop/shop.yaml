# An outdoor shop's export, with no reviews: the agent quotes each product's description instead.
# The shop is fiction, and a language model wrote its products.
#
#   kibitz chat examples/shop
#   kibitz eval examples/shop examples/shop/shop.eval.yaml
title: Far Fell Outfitters
intro: Hello! I can help you choose a tent, a sleeping bag, a backpack, a jacket, boots, a stove or a light.
samples:
  - A tent for a family with children
  - A waterproof jacket under $200
  - Do you have LT-701?

catalog:
  domain: outdoor products
  # The headings say which column is the SKU, price, stock, description, link and image.
  # A product whose stock is 0 is never offered.
  items: products.csv
  # Dropped as the file is read, so it reaches no prompt, reply or table.
  private: [cost]

  # What a customer can ask for. Leave out `constraints` and `filters` to have them inferred from the columns.
  constraints:
    - key: category
      description: The kind of product.
    - color
    - price
    - weight
    - key: others
      description: What it is for, or any other quality, such as waterproof or for winter.
      # A new wish joins the earlier ones instead of replacing them.
      cumulative: true

  # What a product must pass. A price has a filter without being listed.
  filters:
    - {type: word_in, keys: category, field: category}
    - {type: exact_word, keys: color, field: color}
    - {type: value_range, keys: weight, field: weight}

  replies:
    accepted: Good choice! You can order it from its link.
