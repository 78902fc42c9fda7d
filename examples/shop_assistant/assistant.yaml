# One agent with a catalog, documents and a tool. The shop and its orders are fiction.
#
#   kibitz chat examples/shop_assistant
title: Far Fell Outfitters
intro: Hello! I can help you choose gear, explain our policies, or find your order.
samples:
  - A tent under $200
  - What is your returns policy?
  - Where is my order 1042?
prompt: You help the customers of an outdoor shop. Take policies from its documents, and orders from your tool.
contact: help@farfell.example

catalog:
  domain: outdoor products
  items: ../shop/products.csv
  private: [cost]

knowledge: policies

functions:
  - name: find_order
    description: Look up where an order is, and when it will be delivered.
    parameters:
      type: object
      properties:
        number: {type: string, description: The order number on the receipt.}
      required: [number]
module: orders.py
