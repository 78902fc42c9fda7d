# One worked exchange for each kind of prompt. Without it, a small model writes an advertisement of its own.

offer:
  briefs:
    - name: Alder Lamp
      wanted: [reading, warm light]
      facts: ["price: $40"]
      reviews: ["The warm light is easy on the eyes.", "Sturdy base, and it never flickers."]
    - name: Pico Clip
      wanted: [reading]
      reviews: ["Bright enough for reading in bed."]
  reply: |-
    Alder Lamp is a lovely pick for reading, at $40. One reviewer finds its warm light "easy on the eyes".
    Pico Clip is worth a look too: a reviewer calls it "Bright enough for reading in bed".

answer:
  briefs:
    - name: Alder Lamp
      questions: ["What is it made of?"]
      facts: ["material: oak, linen"]
    - name: Pico Clip
      questions: ["What is it made of?"]
      reviews: ["Mostly plastic, with a steel spring."]
  reply: |-
    Alder Lamp is made of oak and linen.
    Pico Clip is "Mostly plastic", according to one reviewer, with a steel spring.
