# Words of English that belong to no domain. Polar words and fillers match in any inflection; the rest as written.
negators: >-
  no not never without nor neither none non t cannot cant dont doesnt didnt isnt wasnt werent arent wont wouldnt couldnt
  hardly barely lack lacks lacked lacking zero wish wished
# A word before one of these is absent: "sugar free".
absence_suffixes: free
# They start a new phrase, which a negation before them does not reach.
phrase_starts: and so because since when while if which who plus in at on for from with during about
# They end a clause, as a comma does.
contrasts: but however although though yet except whereas despite unfortunately
# They separate the parts of a request.
joiners: and with but plus also that which where
# Phrases that praise although they hold a negator or a word of complaint.
praising_idioms:
  - t wait
  - t beat
  - t be beat
  - t be beaten
  - t get enough
  - t say enough
  - t be better
  - t be happier
  - t have been better
  - t have been happier
  - t ask for
  - t recommend enough
  - t miss
  - not to be missed
  - never had better
  - never had a better
  - never had such
  - never seen such
  - no doubt
  - without a doubt
  - second to none
  - nothing but good
  - not only
  - not just
  - to die for
  - not too bad
  - hard to beat
# Phrases that only end a clause although they hold a negator.
contrasting_idioms: [no wonder, no matter, if not, or not]
# "Too" turns what follows into a complaint.
excess: too overly
praise: >-
  good great excellent amazing awesome fantastic wonderful superb outstanding perfect best love loved lovely enjoy
  enjoyable nice pleasant pleased happy glad delighted delightful impressed impressive recommend favorite favourite
  beautiful gorgeous stunning incredible fabulous terrific brilliant exceptional phenomenal satisfied worth delicious
  tasty fresh friendly helpful attentive comfortable clean reliable sturdy charming superior flawless decent
complaint: >-
  bad worse worst terrible horrible awful dreadful poor poorly mediocre lousy subpar disappointing disappointed
  disappointment disgusting gross nasty hate hated dislike unhappy unpleasant unacceptable unimpressed underwhelming
  underwhelmed regret avoid waste useless worthless ruined broke broken defective faulty flimsy overpriced ripoff rude
  unfriendly unhelpful unprofessional dirty filthy smelly stale bland tasteless flavorless soggy greasy inedible
  overcooked undercooked burnt slow noisy cramped uncomfortable unreliable ugly annoying frustrating meh sucks crap
  crappy garbage junk pathetic wrong problem complaint complain fail failed lackluster forgettable overrated itchy
  scratchy ripped cheaply refund nightmare disaster sloppy
# Unremarkable until they are denied: "it does not work".
expected: work fit like return back available again last help care special
# They make a request polite or emphatic, and say nothing of what is wanted.
fillers: >-
  want need like would could looking look find show give get tell know please thanks thank yes ok okay also really quite
  pretty something somewhere anything someplace place spot one thing kind option offer serve provide available happen
  whether wonder maybe perhaps prefer preferably ideally recommend suggest known famous top best good great nice
  excellent amazing decent perfect well lot people reviewer review say think
