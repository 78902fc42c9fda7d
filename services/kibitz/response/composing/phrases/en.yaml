# What the bot says in English when no model speaks for it. Every language's file has the same keys.

list_and: "{most} and {last}"
list_or: "{most} or {last}"
# For a language whose conjunction changes before some sounds. In English the pattern never matches.
list_and_changes_before: '(?!)'
list_and_changed: "{most} and {last}"
list_or_changes_before: '(?!)'
list_or_changed: "{most} or {last}"
decimal_mark: "."

accepted: "Good choice! I hope {names} works out. Just ask if you need anything else."
accepted_several: "Good choices! I hope {names} work out. Just ask if you need anything else."
out_of_stock: "Sorry, we are out of {names} at the moment."
accepted_briefly: "{names} it is."
rejected: "Okay, I'll leave out {names}. Shall I look for something else?"
rejected_briefly: "Okay, not {names}."
started_over: "Okay, let's start over."

ask_keys: "What {keys} do you have in mind?"
ask_anything: "What are you looking for?"
ask_more: "Is there anything else that matters to you?"
refused: "Sorry, I don't recognize {values}."

remind: "I remember that {preferences}, so I've kept that in mind."
conflict: "I can't please everyone: {first}, while {others}."
you_want: "you prefer {values}"
you_avoid: "you don't want {values}"
they_want: "{name} wants {values}"
they_avoid: "{name} doesn't want {values}"

offer_one: "Here's my suggestion."
offer_several: "Here's what I'd suggest."
offer_one_closing: "Does that sound good, or would you like to know more?"
offer_several_closing: "Ask me about any of these, or tell me which you like."
first_match: "{name} is a good match for {wanted}."
next_match: "{name} also fits {wanted}."
first_option: "{name} is worth a look."
next_option: "{name} is another option."
distance: "It's {distance} away."
unknown: "I couldn't confirm that it meets your {constraints}: the catalog doesn't say."
unsupported: "I found nothing to confirm {aspects}."
objection: "Reviewers disagree, though. One says, {quote}"
warning: "One reviewer warns, {quote}"

first_review: "One reviewer says, {quote}"
next_review: "Another adds, {quote}"
later_review: "A third says, {quote}"
same_review: "They add, {quote}"
description: "Its description says, {quote}"
more_description: "It goes on, {quote}"

fact: "{label}: {value}"
fact_true: "yes"
fact_false: "no"
price: "price"
rating: "rating"
distance_label: "distance"
# A yes-or-no label that matches this describes the item ("good for kids"). Any other is a thing that it has.
describing_label: '^(good|open|closed|suitable|made|in|on|by|for) |(friendly|free|proof|able|ible|ed|only|open|ic|an)$'
# One that matches this is a statement already ("pets allowed").
stating_label: ' (allowed|accepted|included|required|available)$'
# A label comes with no article, so these two must read well with both "parking lot" and "credit cards".
has: "{name} lists *{label}* among its features."
has_not: "{name} is listed as having no {label}."
is: "{name} is {label}."
is_not: "{name} is not {label}."
affirmed: "Yes, {statement}"
denied: "No, {statement}"
about: "{name} – {details}."
first_review_of: "About {name}, one reviewer says, {quote}"
description_of: "The description of {name} says, {quote}"
not_known: "I don't know that about {name}: I found nothing on it."
not_known_question: "{question} I don't know that about {name}."
no_item: "I'm not sure which one you mean. Ask me about one by name, or tell me what you're looking for."

lower_price: "{name} is cheaper."
higher_price: "{name} is more expensive."
lower_distance: "{name} is closer."
higher_distance: "{name} is farther."
lower_rating: "{name} is rated lower."
higher_rating: "{name} is rated higher."
lower: "{name} has the lower {measure}."
higher: "{name} has the higher {measure}."
lowest_price: "{name} is the cheapest."
highest_price: "{name} is the most expensive."
lowest_distance: "{name} is the closest."
highest_distance: "{name} is the farthest."
lowest_rating: "{name} has the lowest rating."
highest_rating: "{name} is rated best."
lowest: "{name} has the lowest {measure}."
highest: "{name} has the highest {measure}."
tie: "{names} are level on {measure}."
no_winner: "I don't know how they compare on {measure}."
values: "It's {values}."
value_of: "{value} for {name}"
no_value: "I don't know the {measure} of {name}."
unmeasured: "I have nothing that I know to be {qualities}."
being_lower_price: "cheaper"
being_higher_price: "more expensive"
being_lower_distance: "closer"
being_higher_distance: "farther"
being_lower_rating: "rated lower"
being_higher_rating: "rated higher"
being_lower: "lower in {measure}"
being_higher: "higher in {measure}"

no_match: "Sorry, I found nothing that fits all of that."
nothing_new: "I have nothing new that fits. I've already suggested {names}."
relax_one: "If you can relax the {constraint}, I have one option."
relax_several: "If you can relax the {constraint}, I have {count} options."
forgo_one: "If you can give up {wishes}, I have one option."
forgo_several: "If you can give up {wishes}, I have {count} options."
unheard_of: "The catalog says nothing about {wishes}, so I need more to go on."
relax_anything: "Would you like to try something different?"

# The first kind of small talk whose pattern is found in the message, which is in lower case and has no accents.
farewell_pattern: '\b(bye|goodbye|good night|see (you|ya)|that s (all|it))\b'
farewell: "Goodbye, and come back any time."
thanks_pattern: '\b(thanks?|thx|cheers|appreciate)\b'
thanks: "You're welcome!"
abilities_pattern: '\b(help|who are you|what are you|what (can|do) you do|how (does this|do you) work)\b'
abilities: "I recommend {domain}, show you what my suggestions rest on, and answer questions about them."
greeting_pattern: '\b(hi|hello|hey|hiya|good (morning|afternoon|evening)|how are you)\b'
greeting: "Hello!"
noted_pattern: '^(ok|okay|alright|all right|cool|great|nice|good|fine|i see|got it|no|nope|no need)$'
noted: "Okay."
not_understood: "I'm not sure I follow, but I can help you choose {domain}."
steer_first: "Tell me what you're looking for, and I'll suggest something."
steer_on: "You can ask about my suggestions, or tell me what to look for next."
any_domain: "things from this catalog"

passage: "This is the closest that I found: {quote} [{number}]"
no_passage: "I don't know: I found nothing about that in my documents."
sources: "Sources: {sources}"
no_model: >-
  I need a language model to reply, and none is connected. Set `OPENAI_API_KEY` to use OpenAI, or `OPENAI_BASE_URL` and
  `KIBITZ_MODEL` to use a compatible server such as Ollama, in the environment or in `.env`. Then restart Kibitz.
