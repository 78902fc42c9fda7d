# Conversations with examples/shop_assistant. A large language model wrote each reading, call and reply, from
# nothing but the prompts that Kibitz sent it.
browsing, comparing, a policy, an order and a second product:
- message: what kind of gear do you have?
  reading:
    language: en
    standalone: What kind of gear do you have?
    commands:
    - {do: survey, said: 'what kind of gear do you have?', value: values}
  reply: We have tents, sleeping bags, jackets, backpacks, boots, stoves and lights, with 24 items in stock. What are
    you looking for, or what kind of trip are you planning?
  action: answer
  items: []
- message: tents are what im after, 260 tops, needs to cope with heavy rain
  reading:
    language: en
    standalone: I want a tent for at most 260 that copes with heavy rain.
    commands:
    - {do: require, said: tents are what im after, key: category, value: tents}
    - {do: require, said: 260 tops, key: price, max: 260}
    - {do: require, said: needs to cope with heavy rain, key: others, value: copes with heavy rain}
  reply: 'The **Plover Duo Tent** fits at $249.00: "Taped seams and a deep bathtub floor keep it dry in heavy rain." It''s
    a freestanding two-person tent weighing 1.9 kg, and one person can pitch it in five minutes.'
  action: recommend
  items: [TN-102]
- message: whats the difference between the plover and the wren
  reading:
    language: en
    standalone: What is the difference between the Plover Duo Tent and the Wren Solo Tent?
    commands:
    - do: compare
      said: whats the difference between the plover and the wren
      items: [1]
      names: [Wren Solo Tent]
  reply: |-
    | | **Plover Duo Tent** | **Wren Solo Tent** |
    |---|---|---|
    | Price | $249.00 | $189.00 |
    | Sleeps | Two | One |
    | Weight | 1.9 kg | 0.98 kg |
    | Pitching | Freestanding | Needs two trekking poles |
    | Weather | Stays dry in heavy rain | Rain performance not stated; gathers condensation on cold nights |
    | Color | Orange | Green |

    For heavy rain, I'd choose the **Plover Duo Tent**. The **Wren Solo Tent** suits solo hikers who put low weight first.
  action: answer
  items: [TN-102, TN-101]
- message: can i send it back if i dont like it? also where's order 1042
  reading:
    language: en
    standalone: Can I return the tent if I don't like it? Also, where is order 1042?
    commands:
    - {do: consult, said: 'can i send it back if i dont like it?', value: 'Can I return a tent if I don''t like it?'}
    - {do: act, said: where's order 1042, value: Look up where order 1042 is.}
  calls:
  - - find_order
    - {number: '1042'}
  reply: |-
    Yes, as long as it's unused: you can return it within 45 days of delivery for a full refund, and we pay the postage [1].

    Order 1042, containing the **Plover Duo Tent**, is with the courier and should arrive within two working days.
  action: chat
  items: []
- message: i'll take the plover. also need something to cook on, the lightest you have
  reading:
    language: en
    standalone: I'll take the Plover Duo Tent. I also need the lightest stove you have.
    commands:
    - do: accept
      said: i'll take the plover
      items: [1]
    - {do: next, said: also}
    - {do: require, said: something to cook on, key: category, value: stoves}
    - {do: sort, said: the lightest you have, key: weight, value: low}
  reply: |-
    I've noted the **Plover Duo Tent** at $249.00. I can't order it for you, but you can buy it here: https://example.com/products/plover-duo-tent. Order 1042 already contains one, so check that you want a second.

    Our lightest stove is the **Thimble Gas Stove**, at 0.06 kg and $35.00. It fits inside a mug and boils half a liter in three minutes; the gas canister is sold separately. Next is the **Kindling Wood Stove**, at 0.29 kg and $52.00, which burns twigs so there's no fuel to carry. Check for fire bans before you go.
  action: recommend
  items: [ST-601, ST-603]
what is not sold, and other languages:
- message: do you sell kayaks
  reading:
    language: en
    standalone: Do you sell kayaks?
    commands:
    - {do: require, said: do you sell kayaks, key: category, value: kayaks}
  reply: Sorry, we don't sell kayaks. We do have tents, sleeping bags, jackets, backpacks, boots, stoves and lights, if
    you need any of those for your trip.
  action: request_information
  items: []
- message: Hola, busco una chaqueta para la lluvia y unas botas
  reading:
    language: es
    standalone: Hola, busco una chaqueta para la lluvia y unas botas.
    commands:
    - {do: chat, said: Hola}
    - {do: next, said: busco}
    - {do: require, said: una chaqueta, key: category, value: jackets}
    - {do: require, said: para la lluvia, key: others, value: for rain}
    - {do: next, said: y}
    - {do: require, said: unas botas, key: category, value: boots}
  reply: |-
    ¡Hola! Para la lluvia:
    - **Downpour Rain Jacket**, $159.00: impermeable y transpirable, con costuras selladas y capucha con visera. Tallas XS a XXL.

    Botas:
    - **Towpath Light Boots**, $109.00: ligeras, cómodas desde el primer día y buenas para pies anchos, aunque no consta que sean impermeables.
  action: recommend
  items: [JK-401, BT-502]
- message: je voudrais parler à quelqu'un
  reading:
    language: fr
    standalone: Je voudrais parler à quelqu'un.
    commands:
    - {do: handoff, said: je voudrais parler à quelqu'un, value: They want to speak to a person.}
  # These are fixed words, and no model is asked for them.
  reply: |-
    No staff are standing by in this chat, so I can't promise you a reply from a person here.

    To reach the staff: help@farfell.example
  action: chat
  items: []
