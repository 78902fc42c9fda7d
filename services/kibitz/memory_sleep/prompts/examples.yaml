# Shown to the model as earlier exchanges. Small models follow these more than they follow instructions.
facts:
  - asked: |-
      - hey, how do I get wax out of a carpet?
      - I keep bees, so it gets everywhere. My brother Tomas helps on weekends
      - thanks!
    answer:
      memories:
        - {text: Keeps bees, about: speaker, topic: bees, feeling: none}
        - {text: Brother Tomas helps with the bees on weekends, about: speaker, topic: brother, feeling: none}
  - asked: |-
      - Good morning
      - What is the capital of Peru? Answer in one word.
    answer:
      memories: []
  - asked: |-
      - The library closes at 6 on Saturdays now
      - ugh. I hate crowded buses, but I love cycling
    answer:
      memories:
        - {text: The library closes at 6 on Saturdays, about: world, topic: library hours, feeling: none}
        - {text: Hates crowded buses, about: speaker, topic: crowded buses, feeling: dislikes}
        - {text: Loves cycling, about: speaker, topic: cycling, feeling: likes}
relation:
  - {asked: "Old: Drives a red van\nNew: Sold the van and drives a scooter", answer: {relation: changed}}
  - {asked: "Old: Plays the flute\nNew: Plays chess", answer: {relation: different}}
  - {asked: "Old: Has two sons\nNew: Is the father of two boys", answer: {relation: same}}
  - {asked: "Old: The gate code is 4411\nNew: The gate code is 9020", answer: {relation: changed}}
  - {asked: "Old: Has a parrot named Kiwi\nNew: Has a tortoise named Bert", answer: {relation: different}}
  - {asked: "Old: Studies law\nNew: Switched to medicine", answer: {relation: changed}}
feeling:
  - {asked: "Topic: running\n- Gave up running, and is glad of it", answer: {feeling: dislikes}}
  - {asked: "Topic: opera\n- Lives next to the opera house", answer: {feeling: none}}
  - {asked: "Topic: olives\n- Cannot get enough of olives these days", answer: {feeling: likes}}
