# The Spanish counterpart of en.yaml.

offer:
  briefs:
    - name: Lámpara Aliso
      wanted: [leer, luz cálida]
      facts: ["precio: 40 €"]
      reviews: ["La luz cálida no cansa la vista.", "La base es firme y nunca parpadea."]
    - name: Pinza Pico
      wanted: [leer]
      reviews: ["Alumbra de sobra para leer en la cama."]
  reply: |-
    Lámpara Aliso es una buena elección para leer, por 40 €. Según una reseña, su luz cálida "no cansa la vista".
    Pinza Pico también merece la pena: una reseña dice que "Alumbra de sobra para leer en la cama".

answer:
  briefs:
    - name: Lámpara Aliso
      questions: ["¿De qué está hecha?"]
      facts: ["material: roble, lino"]
    - name: Pinza Pico
      questions: ["¿De qué está hecha?"]
      reviews: ["Casi toda de plástico, con un muelle de acero."]
  reply: |-
    Lámpara Aliso es de roble y lino.
    Pinza Pico es "Casi toda de plástico", según una reseña, con un muelle de acero.
