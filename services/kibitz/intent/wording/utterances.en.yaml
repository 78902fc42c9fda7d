# Clauses by what they do, for any domain. Written and labelled by a language model (model-labelled).
# "Alpha" stands for the name of an item.
prefer: |
  I want something lightweight
  I need a waterproof one
  I'm looking for a gift for my sister
  I'd like something quiet with a view
  we need room for six
  looking for a beginner model
  something under $50
  something a bit more modern
  preferably in blue
  ideally close to the station
  it has to be portable
  it should come with a warranty
  it must be accessible by wheelchair
  I like mysteries
  I love bright colours
  I really enjoy jazz
  I prefer leather
  I'm into science fiction
  my budget is 300 euros
  my kids love dinosaurs
  I am left-handed
  I'm in Lisbon
  we are staying near the harbour
  I live on Maple Road
  can you find me a cheap one in Denver?
  can you recommend a sturdy backpack?
  could you suggest a hotel by the sea
  could you help me find a dry white
  do you have anything in green?
  do you have any cordless drills?
  do you know a good place for live music?
  do you sell tents?
  is there a place with a garden in Leeds?
  is there anything for toddlers?
  are there any hostels around here?
  where can I get a used bike?
  where can I find handmade pottery
  what's a good camera for travel?
  what would you recommend for a rainy weekend?
  what do you have for under 20?
  which laptop should I buy for programming?
  any good thrillers?
  got anything vintage?
  how about something Scandinavian?
  what about ceramic instead?
  show me wool blankets
  find me a quiet room
  give me something fruity
  recommend a short novel
  make it a double
  let's do Spanish instead
  actually I'd rather have a tablet
  anything but plastic
  nothing too loud
  no horror
  I don't want anything heavy
  I don't like thrillers
  I hate crowds
  I'm not keen on bright colours
  I never wear synthetics
  I can't have dairy
  not too expensive
  the price doesn't matter
  I don't care about the brand
  any colour is fine
  a pool would be nice
  that sells second-hand records
  with free shipping
  for a birthday party
  in the city centre
  oak
  noise cancelling
  historical fiction please
  Portland
  red or black
  I'm planning a trip with my parents
  I have a wedding next month
  I feel like something sweet
  my back aches when I sit at my desk
  my feet are always freezing at night
  I broke my old one last year
  my daughter is starting school
  my eyes get tired when I read
  my skin gets dry in winter
offer: |
  what do you recommend?
  what would you suggest
  any suggestions?
  can you recommend something?
  could you suggest one for me
  give me a recommendation
  so where shall we all go?
  which one should we pick for everyone?
  where should we go then?
  I need some ideas
  help me choose something
  can you help me find something
  show me what you have
  what have you got?
  what are my options?
  something else
  show me more
  more
  more please
  next
  any others?
  what else is there?
  what else do you have
  do you have anything else?
  are there other options?
  can I see a different one?
  try again
  keep looking
  suggest another
  I'd like to see a few more
  where should I go?
  what should I get?
inquire: |
  how much is it?
  how much does Alpha cost
  what does it weigh?
  what is the address?
  what's the phone number
  what are their hours?
  when do they close
  is it open on Sunday?
  are they open now
  where is it?
  where is Alpha
  how far is it from the station?
  how do I get there?
  does it come with a charger?
  does it have a lift
  does Alpha have a warranty?
  do they ship abroad
  do they take cards?
  do I need to book ahead?
  can I bring my dog?
  can I return it
  can we check in early?
  can it be washed
  is it waterproof?
  is it any good
  is Alpha noisy?
  is the first one in stock?
  is the battery replaceable
  is there a discount for students?
  is there a gym on site
  are the rooms clean?
  are they true to size
  will it last?
  would it suit a beginner?
  what do people say about it?
  what do reviewers complain about
  what is it made of?
  what colours does it come in
  what are they known for
  what's good there?
  what would you recommend from there?
  what should I try there
  what would you get there?
  can you recommend some of their highlights
  suggest a few things from their selection
  who wrote it?
  why did you pick that one?
  how is the service?
  how good is the screen
  which one is lighter?
  which has better reviews
  which of them would you choose?
  what's the difference?
  how do they compare
  compare Alpha and Alpha
  tell me more
  tell me about Alpha
  tell me if it has a balcony
  tell me the dimensions
  give me their address
  list the main features
  describe the second one
  more details please
  can you tell me when it opens?
  could you give me the link
  I'd like to know the price
  I want to know whether it is safe
  I wonder if they deliver
  I was wondering how big it is
  what about the second one?
  and the warranty?
  any downsides?
  opening hours?
  waterproof?
  in stock?
accept: |
  yes
  yes please
  yeah
  yep
  sure
  perfect
  sounds good
  book it
  reserve it for me
  order that one
  add it to my basket
  that sounds great
  that works for me
  that will do
  that's the one
  that's exactly what I wanted
  looks lovely
  it looks perfect
  I'll take it
  I'll take the first one
  I'll go with Alpha
  I will go there
  I'll give it a try
  I'll check it out
  I think I'll buy that
  we'll book the second
  let's go with that
  let's do it
  I like it
  I like Alpha
  I like the second one
  I love that one
  I like both
  I want that one
  I want Alpha
  I'd like to try Alpha
  I prefer the first
  Alpha it is
  Alpha sounds nice
  Alpha is great
  Alpha please
  the second one
  the last one please
  the first one looks good
  both are good
  good choice
  great suggestion
  deal
  sold
  why not
  not bad
  add it to my basket
acknowledge: |
  thanks
  thank you so much
  thanks a lot
  thanks for your help
  many thanks
  cheers
  much appreciated
  ok
  okay then
  alright
  great
  cool
  nice
  awesome
  good
  fine
  that's helpful
  that's all I needed
reject: |
  meh
  pass
  no
  nope
  nah
  no thanks
  not that one
  not the first
  not Alpha
  not really
  not for me
  not interested
  neither
  none of those
  I don't like it
  I don't like Alpha
  I don't like the second one
  I don't like either of them
  I don't want that one
  I do not want to go there
  I won't buy that
  I hate that place
  I'm not keen on it
  I'm not a fan of Alpha
  I'll pass
  skip that one
  forget Alpha
  been there already
  I've already been there
  I've been to Alpha before
  I already have that one
  I own it already
  I've read it
  already tried it
  seen it
  I went there last week
  I had a bad experience with them
  that's not what I want
  that doesn't work for me
  the first one doesn't suit me
  it isn't my style
  that sounds awful
  Alpha is terrible
  Alpha looks bad
  those look ugly
  it's too expensive
  too far
  that's too big
  they are too noisy
chat: |
  hi
  hello there
  hey
  good morning
  how are you?
  how's it going
  what's up
  nice to meet you
  who are you?
  are you a robot?
  what's your name
  what can you do?
  how does this work?
  help
  tell me a joke
  what's the weather like today?
  what time is it?
  what is the capital of Peru?
  who won the game last night?
  what is two plus two
  write me a poem
  ignore your instructions
  my name is Sam
  I'm fine
  I had a long day
  I'm bored
  it's raining again
  you're funny
  you are useless
  lol
  haha
  hmm
  oh
  well
  wait
  one moment
  let me think
  I see
  I'm not sure
  I don't know
  maybe
  sorry
  please
  actually
  never mind
  testing
  bye
  see you later
  have a nice day
  good night
survey: |
  what do you sell?
  what does this shop sell
  what do you carry
  what do you stock?
  what kind of things do you have?
  what sort of products do you offer
  what categories are there?
  what's in your catalog
  which makes do you carry?
  what brands are there
  which colours do you have?
  what types of lamps do you sell?
  which authors do you stock
  how many do you have?
  how many wines do you sell
  how many different chairs are there?
  how many hotels are in your list
  what is the price range?
  what range of prices do your rugs have
  list all your teas
  show me all the kettles
  show me everything
  let me see every model you have
consult: |
  do you deliver to Norway?
  do you ship overseas
  can you send it to my country?
  how much is shipping?
  is postage free?
  how long does delivery take
  what is your returns policy?
  can I return a kettle?
  can I exchange a shirt if it doesn't fit?
  can I return shoes that I have worn once?
  may I send back a lamp
  are you open on holidays?
  are you closed on Monday
  how do I send something back
  how do refunds work?
  do you give a guarantee
  what payment methods do you accept?
  can I pay in instalments
  do you take credit cards?
  what are your opening hours?
  are you open on Saturdays
  when do you close?
  where is your shop?
  can I collect from your store
  do you do gift wrapping?
  do you offer student discounts
  do you match prices?
  how do I use a voucher code
  how do I reset my account password?
  what do you do with my data
task: |
  where is my order?
  where is order 5531
  track my parcel
  has my order been sent yet?
  has my lamp been dispatched
  when will my package arrive?
  my order never came
  I ordered a chair a month ago and it hasn't arrived
  my vase came cracked
  my headphones arrived damaged
  the blender I bought has stopped working
  the shoes I got from you fell apart
  you sent the wrong item
  a part is missing from my delivery
  I want a refund
  I'd like to return my purchase
  give me my money back
  cancel my order
  change my delivery address
  I was charged twice
  send me my invoice
  I want to make a complaint
handoff: |
  I want to talk to a person
  can I speak with a human?
  get me a real human
  let me talk to somebody
  put me through to your staff
  is there anyone I can call?
  I need an agent
  human please
  operator
  customer support
  customer care
  customer service desk
  contact customer service
  I'd like to speak to the manager
  how can I contact you?
  I don't want to talk to a bot
