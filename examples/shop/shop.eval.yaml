# Each key names a conversation. Each turn has what the customer says, and what should come of it.
The description is the evidence:
  - say: A tent for a family with children
    intents: provide_preference
    action: recommend
    state:
      hard: {category: tents}
    items: {first: Homestead Family Tent}
  - say: How much does the first one weigh?
    intents: inquire
    action: answer
    reply: 11.4 kg
  - say: Great, I'll take it
    intents: accept
    state: {accepted: TN-103}

A budget:
  - say: A waterproof jacket under $200
    state:
      hard: {category: jackets, price: under $200}
    items: {first: Downpour Rain Jacket}
  - say: Anything cheaper?
    action: recommend
    items: {among: [Breeze Running Jacket, Bothy Fleece Jacket]}

A weight:
  - say: I need a tent under 1.5 kg
    items: Wren Solo Tent

A color:
  - say: Show me a yellow backpack
    items: Ramble 18 Daypack

A SKU:
  - say: Do you have LT-701?
    items: {first: Glowworm Headlamp}

What is sold out is not offered:
  - say: A four-season tent for winter mountains
    action: recommend
    items: {excludes: Ptarmigan Storm Tent}

The cost stays private:
  - say: A warm sleeping bag for freezing nights
    items: {first: Eider Winter Sleeping Bag}
  - say: What does the first one cost?
    reply: {includes: $329, excludes: "166"}
