A romantic dinner:
  - say: Italian food, somewhere romantic
    intents: provide_preference
    action: recommend
    state:
      hard: {cuisine: italian}
    items: {first: Nonna Pina, among: [Nonna Pina, Trattoria del Molo, Forno Rosso]}
  - say: What is the address of the first one?
    intents: inquire
    action: answer
    reply: 14 Lantern Street
  - say: How is the tiramisu there?
    action: answer
    reply: scooped from a big tray
  - say: Perfect, I'll go there
    intents: accept
    action: acknowledge
    state: {accepted: Nonna Pina}

Pizza with children:
  - say: Pizza that is good for kids, under $25
    action: recommend
    state:
      hard: {cuisine: pizza, price: under $25}
    items: {first: Forno Rosso}
    reply: high chairs
  - say: Does Forno Rosso deliver?
    action: answer
    items: Forno Rosso
    reply: delivery

A place to work:
  - say: Coffee in a quiet place with wifi
    action: recommend
    items: {first: The Dog-Eared Cup}

The cuisine is asked for:
  - say: Somewhere in Harborside, please
    action: request_information
    items: []
    reply: What do you feel like eating?
  - say: sushi
    action: recommend
    state:
      hard: {cuisine: sushi, location: Harborside}
    items: {first: Kaito Sushi Bar}

A dish is enough:
  - say: I'm craving brisket
    action: recommend
    items: {first: Ember Yard}

One offer is turned down:
  - say: Really spicy Thai food
    items: {first: Bird Chili}
  - say: Not the first one, something else
    intents: {includes: reject}
    action: recommend
    state: {rejected: Bird Chili}
    items: {among: [Lemongrass House, The Golden Barge]}

A change of mind:
  - say: I'd like Mexican food
    items: {among: [Taquería La Gaviota, Casa Milpa, Burrito Brigade]}
  - say: Actually, make it Indian
    state:
      hard: {cuisine: indian}
    items: {among: [Saffron Court, Dosa Junction, Tiffin & Thyme]}

An exclusion:
  - say: Japanese, but no sushi
    state:
      excluded: {cuisine: sushi}
    items: Steam & Bone

Nothing fits:
  - say: French food under $10
    items: []
    reply: $10
