title: Eateries
catalog:
  domain: restaurants
  items: items.csv
  reviews: reviews.csv
  private: [margin]
  constraints:
    - {key: location, description: Where the restaurant is.}
    - {key: cuisine, description: "The style of food, such as Italian or Japanese."}
    - {key: price, description: What one person will spend.}
    - {key: others, description: Any other wish., cumulative: true}
  required:
    - {keys: [location], question: Where are you?}
    - {keys: [cuisine], question: What would you like to eat?}
  filters:
    - {type: word_in, keys: cuisine, field: categories}
    - {type: item, keys: recommended_items}
  replies:
    accepted: Enjoy your meal!
