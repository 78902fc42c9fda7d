# A made-up shop, and messages to it with their right commands. Written and labelled by a language model.
items:
  - {id: halo, name: Halo, category: Lamps, colour: White, price: $40}
  - {id: heron, name: Heron, category: Lamps, colour: Black, price: $90}
  - {id: moss, name: Moss, category: Rugs, colour: Green, price: $120}
  - {id: dune, name: Dune, category: Rugs, colour: White, price: $65}
  - {id: perch, name: Perch, category: Chairs, colour: Black, price: $75}
  - {id: drift, name: Drift, category: Blankets, colour: Green, price: $35}

# `shown` is the offer that came before the message.
cases:
  - message: a white rug under $100
    commands: [require category rugs, require colour white, require price 100]
  - message: I'll take the second one
    shown: [halo, heron]
    commands: [accept heron]
  - message: lamps are out, I'm after something to sit on
    commands: [require category chairs]
  - message: is the first one dimmable?
    shown: [halo, heron]
    commands: [ask halo]
  - message: something to keep me warm on the sofa, and do you deliver?
    commands: [require category blankets, consult]
  - message: how many rugs do you have?
    commands: [require category rugs, survey]
