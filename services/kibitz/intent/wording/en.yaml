# English, for any domain. Entries are separated by commas; case, accents, hyphens and apostrophes do not matter.

# Endings that make another word, though the stemmer strips them: "parking" is not "parks".
derived_endings: ing, ed, ly, ful, ness, ation
gerund_endings: ing
# They make "Italian" of "Italy".
belonging_endings: ian, an, ish, ese, ch

# What is written into a constraint for "not too expensive".
low_price: affordable
# What is written before a wish for "nothing loud".
negator: not

# A word may be of several kinds.
words:
  function: >-
    of, for, with, without, from, by, as, about, into, over, under, up, down, out, off, than, then, so, if, too, very,
    also, just, only, even, still, yet, again, ever, here, now, all, each, every, much, many, few, more, most, less,
    least, such, same, own, be, been, being, am, my, me, our, us, your, mine, myself, her, his, him, she, he, while,
    during, after, before, between, through, until, per, via, like, else, other, others, anymore, whether, either, etc,
    plus, within, across, along, since, already, these, those, itself, ones, theirs, whose, whatever, upon, both
  filler: >-
    please, pls, plz, hi, hello, hey, thanks, thank, thx, ok, okay, yes, yeah, yep, yup, sure, nope, nah, well, oh, hmm,
    um, wow, sorry, bye, goodbye, alright, right, good, great, nice, fine, best, better, excellent, amazing, awesome,
    perfect, decent, lovely, wonderful, fantastic, bad, terrible, awful, really, quite, pretty, kind, kinds, sort, type,
    types, bit, little, lot, lots, kinda, super, maybe, perhaps, probably, definitely, actually, basically, especially,
    particularly, specifically, particular, specific, currently, usually, always, sometimes, today, tonight, tomorrow,
    soon, day, week, time, find, finding, found, get, getting, got, give, show, tell, help, know, think, thinking, guess,
    go, going, goes, went, gonna, come, comes, coming, make, makes, made, making, take, try, trying, see, check, look,
    looks, buy, buying, order, pick, choose, use, used, using, keep, put, say, said, mean, meant, feel, feeling, seem,
    seems, sound, sounds, hope, hoping, plan, planning, wondering, wish, love, loves, likes, enjoy, enjoys, fan, lover,
    mood, interested, recommend, recommended, recommendation, recommendations, suggest, suggestion, suggestions, idea,
    ideas, search, searching, serve, serves, serving, served, offer, offers, offering, sell, sells, provide, provides,
    include, includes, including, available, located, based, live, living, stay, staying, visit, visiting, area, city,
    town, way, stuff, someone, anyone, able, possible, preference, preferences, change, switch, add,
    must, needs, wants, wanted, having, specializes, specializing, known, suitable, ideal, enough, mind, care, matter,
    matters, important, work, works, fit, fits, match, done, let, new, different, first, side, somewhat, fairly,
    reasonably, slightly, absolutely, totally, friend, friends, setting, environment, monday, tuesday, wednesday, thursday, friday,
    saturday, sunday, january, february, march, april, june, july, august, september, october, november, december,
    wife, husband, girlfriend, boyfriend, partner,
    pm, morning, afternoon, evening, next, moment, bunch, nearby, ya, ask, asking, heard, hear, tried, saw, seen, range, around
  subject: >-
    i, im, id, ill, ive, we, wed, weve, you, youre, it, its, they, theyre, that, thats, this, there, theres, lets
  auxiliary: >-
    is, are, was, were, do, does, did, can, could, will, would, should, may, might, shall, has, have, had, isnt, arent,
    doesnt, dont, wont, cant
  asking: what, whats, which, where, wheres, when, whens, who, whos, why, how, hows
  pronoun: it, its, they, theyre, them, their, theirs, that, thats, this, these, those, there
  definite: the, that, this, those, these
  indefinite: a, an, some, any, something, somewhere, anything, anywhere, someplace, another
  thing: one, ones, place, places, spot, spots, option, options, item, items, thing, things, choice, choices, product,
    products, recommendation, recommendations, suggestion, suggestions
  existential: there, theres
  judging: sounds, looks, seems
  inverting: is, are, was, were, do, does, did, can, could, will, would, should, has
  whichever: something, somewhere, anything, anywhere, someplace
  than: than
  already: already
  plural: them, these, those, the, your
  settlement: city, town, village
  before_verb: dont, never, cant, cannot, wont
  self: i, im, we, my
  being: im, am
  copula: is, are
  habit: love, adore, hate, detest, dislike, allergic, intolerant, never, always, usually, favourite, favorite, fan, lover, stand
  consent: yes, yeah, yep, sure, ok, okay, fine, alright
  attaching: with
  at: at
  site: place, places, spot, spots
  intensifier: very, too, so, really, super, quite, pretty
  intending: like, love, going, planning, hoping, looking, trying, have, wish
  enquiring: >-
    tell, list, know, wonder, wondering, give, show, send, recommend, suggest, describe, explain, details, info,
    information, check, curious, question
  requesting: want, need, looking, recommend, recommendation, recommendations, suggest, suggestion, suggestions, find
  opening: open
  day: >-
    monday, tuesday, wednesday, thursday, friday, saturday, sunday, mondays, tuesdays, wednesdays, thursdays, fridays,
    saturdays, sundays
  timing: on, at, until, after, before, and
  comparing: compare, comparison, difference, differences, differ
  where: where
  moving_on: now, next, also, too, and
  whole: all, every, everything
  choosing: which
  and: and
  or: or, nor
  having: have, has, with, serve, serves, offer, offers, sell, sells, got
  relative: with, that, which, in, on, from, near
  infinitive: to
  verb_marker: to
  purpose: for
  of: of
  linking: be, to, time, times, range, type
  locative: in, near, around, at, on, nearby
  street: >-
    street, st, avenue, ave, road, rd, boulevard, blvd, drive, dr, lane, trail, square, highway, crescent, plaza
  bearing: north, south, east, west, nw, ne, sw, se, northwest, northeast, southwest, southeast
  district: downtown, uptown, midtown
  money: price, prices, priced, pricing, cost, costs, budget, spend, pay, money
  rated: rated, rating, ratings
  answer: yes, yeah, yep, yup, no, nope, nah, ok, okay, sure, thanks, great, perfect, cool, alright, hi, hello, hey
  praise: good, great, nice, excellent, amazing, best, decent, lovely, fantastic
  addressee: you
  excess: too
  degree: too, very, so, that, overly, super

# The longest phrase wins, so "anything but" is no contrast and "don't mind" is no negation.
phrases:
  counting: how many, number of
  spanning: range
  want: >-
    want, wanna, need, looking for, look for, searching for, would like, i'd like, we'd like, would love, i'd love,
    craving, craving for, hungry for, feel like, in the mood for, after a, find me, show me, give me, get me
  nearness: near, close to, closer to, nearer to, next to, near to, not far from, walking distance of, walking distance from
  seeking: where can i, where can we, where should i, where should we, where could i
  propose: how about, what about, and what about
  name_lead: >-
    me about, more about, know about, heard about, heard of, info on, info about, information on, information about,
    details on, details about, think of, think about, compare, called, named, been to, reviews about, reviews of
  negation: >-
    no, not, don't, do not, doesn't, does not, didn't, isn't, aren't, won't, can't, cannot, never, nothing, none,
    neither, without, except, except for, excluding, exclude, anything but, anywhere but, everything but, all but,
    other than, apart from, avoid, avoiding, hate, hates, dislike, dislikes, can't stand, allergic to, sick of,
    tired of, had enough of, not a fan of, not a big fan of, no more, shouldn't, wouldn't, rather not, stay away from, no longer
  no_effect: >-
    not only, can't wait, can't decide, no problem,
    no worries, wouldn't mind, first of all, at first, last time, last night, last week, first time, one more,
    never tried, never had, good morning, good afternoon, good evening, you know, by the way, at least, as well, a second, of course, at all
  lapsed: anymore, no longer
  unsure: not sure, don't know, do not know, no idea
  approval: not bad, why not
  similar: something like, anything like, somewhere like, one like, more like, similar, similar to, a place like
  contrast: but, however, although, because, cause, whereas, as long as, so long as
  soft: preferably, ideally, hopefully, maybe, perhaps, possibly, optionally, bonus points for, bonus points if, bonus if
  soft_clause: >-
    if possible, if you can, if available, would be a plus,
    would be a bonus, is a plus, is a bonus, nice to have, not essential, not a must, not required, not necessary
  leaning: prefer, prefers, preferred, preferring, would be nice, would be great, would be good, would be ideal
  instead: >-
    instead, actually, rather, make that, make it, changed my mind, change of plans, change of plan, on second thought,
    on second thoughts, scratch that, switch to, change to, change the, change it to, i meant
  instead_of: instead of, rather than, in place of
  also: also, too, in addition, as well as
  waive: >-
    doesn't matter, does not matter, don't matter, no matter, don't care, do not care, don't really care, don't mind,
    do not mind, not important, isn't important, no preference, no preferences, not picky, not fussy, not fussed,
    no object, not an issue, isn't an issue, no limit, forget, forget about, never mind, nevermind, drop, remove, skip,
    ignore, don't need, do not need, no need for, no longer need, doesn't have to, doesn't need to, regardless of,
    even if, can do without, can live without, up to you, surprise me, you choose, you pick
  any: any, anything, whatever, whichever, either
  anywhere: anywhere, wherever, everywhere
  restart: >-
    start over, start again, starting over, start afresh, start fresh, from scratch, forget everything, forget all that,
    forget all of that, forget it all, forget what i said, reset, restart, new search, clear everything, begin again
  alternative: >-
    something else, anything else, somewhere else, anywhere else, what else, something different, another,
    another one, other options, more options, other suggestions, more suggestions, other recommendations,
    more recommendations, other places, more places, other ones, any other, any others, alternatives, an alternative,
    show me more, give me more, a different one, other ideas, more ideas, more choices, other choices
  overview: >-
    tell me more, more about, me about, more details, more detail, more info, more information, compare, comparison,
    difference, differences, differ, pros and cons, describe, versus, vs, which is better, which one is better,
    which is best, which one is best, what is it like, what's it like, what are they like, people say,
    people think, reviewers say, reviewers think, reviews say
  conditional: if so, if yes, if not, if no, and if so, and if not
  first: first, 1st, former, number one, number 1, option 1, option one, top one
  second: second, 2nd, number two, number 2, option 2, option two
  third: third, 3rd, number three, number 3, option 3, option three
  fourth: fourth, 4th, number four, number 4, option 4
  fifth: fifth, 5th, number five, number 5, option 5
  last: last, latter, final
  first_two: first two, first 2
  last_two: last two, last 2
  every: >-
    both, all of them, all of these, all of those, them all, all three, each, each of them, either of them, either one,
    the two, any of them, any of these, any of those
  none_of_them: neither, none of them, none of these, none of those
  rest: the other, the other one, the others, the other ones, the other two, the rest
  earlier: previous, earlier
  cheap: >-
    cheap, cheapest, inexpensive, affordable, low cost, low price, low priced, budget friendly, on a budget, economical,
    reasonably priced, tight budget
  dear: expensive, pricey, pricy, costly, high end, overpriced
  moderate: moderate, moderately priced, mid range, mid priced, average priced, medium priced
  more: more, higher, larger, bigger, longer, greater, better, most, highest, largest, biggest, longest
  less: less, lower, smaller, shorter, fewer, least, lowest, smallest, shortest

# A measure other than price, distance and rating lists the names that a numeric field for it may have.
comparisons:
  price:
    lower: cheaper, cheapest, less expensive, least expensive, less pricey, more affordable, most affordable, lower price,
      lowest price, lower priced, costs less, cost less, too expensive, too pricey, too costly, too much money
    higher: more expensive, most expensive, pricier, priciest, higher price, higher end, costs more, too cheap
  distance:
    lower: closer, closest, nearer, nearest, too far
    higher: farther, farthest, further away, furthest
  rating:
    higher: better rated, best rated, higher rated, highest rated, top rated, better reviews, best reviews, better reviewed,
      higher rating, better rating, highest rating, best rating, better ratings, higher ratings, more stars, rated higher,
      rated better
    lower: lower rated, lowest rated, worst rated
  weight:
    lower: lighter, lightest, too heavy, weighs less
    higher: heavier, heaviest
  size, screen, capacity, area, volume:
    lower: smaller, smallest, too big, too large
    higher: bigger, biggest, larger, largest, too small
  length, pages, duration, runtime:
    lower: shorter, shortest, too long
    higher: longer, longest, too short
  year, vintage, released, published:
    lower: older, oldest
    higher: newer, newest, more recent, most recent, too old

# With one of these, a comparison asks for the end of the scale.
superlatives: >-
  most, least, best, worst, top, cheapest, priciest, highest, lowest, lightest, heaviest, smallest, biggest, largest,
  shortest, longest, oldest, newest

# Values that a key of this name takes in any domain.
concepts:
  color, colour: black, white, red, blue, green, yellow, pink, purple, orange, brown, grey, gray, beige, navy, silver, gold
  size: small, medium, large, extra large, xs, xl, xxl
  atmosphere, ambience, vibe, mood: quiet, calm, relaxed, lively, fun, cozy, elegant, fancy, modern, family friendly
  weight: light, lightweight, heavy
  material: wood, metal, steel, plastic, glass, ceramic, rubber, leather, wool, cotton
  occasion: wedding, party, birthday, work, travel, holiday, everyday, formal, summer, winter

# What may be asked of anything. A phrase that is more like these than like a key's values is a wish.
qualities: >-
  high quality, reliable, durable, comfortable, clean, fresh, healthy, strong, light, heavy, soft, warm, hot, cold,
  sweet, bold, simple, popular, unique, authentic, local, beautiful, stylish, quick, easy to use, safe, generous,
  spacious, waterproof, eco friendly, friendly staff, customer service, good value, for children, for groups, for pets,
  a gift, a view, outdoors, open late, accessible, entertainment, celebration, business, exercise, school

# Words that ask for nothing alone, and finish a phrase such as "4 people".
general: people, person, persons

# Words by which a constraint's key or description shows what it is for.
catch_all: other, others, additional, else, misc, miscellaneous, extra, extras, features
place_keys: location, city, area, neighbourhood, neighborhood, place, where, town, district, destination
example_leads: e.g., such as, for example, like, for instance

# The first kind that a message has decides the reply.
small_talk:
  farewell: bye, goodbye, good night, see you, see ya, that's all, that's it
  thanks: thanks, thank, thx, cheers, appreciate, appreciated
  abilities: help, who are you, what are you, what can you do, what do you do, how does this work, how do you work
  greeting: hi, hello, hey, hiya, good morning, good afternoon, good evening, how are you

# Each line has other words for one key, or other spellings of one size.
same_keys:
  - brand, vendor, make, maker, manufacturer, company
  - color, colour
  - kind, type, category, sort, type name, product type
same_sizes:
  - xs, x small, extra small
  - s, small
  - m, medium
  - l, large
  - xl, x large, extra large
  - xxl, 2xl, xx large

# The encoder knows a place that the catalog does not by its likeness to these.
places: >-
  london, paris, chicago, vancouver, montreal, tokyo, beijing, sydney, berlin, madrid, los angeles, boston, seattle,
  ottawa, mumbai, brooklyn, city centre, the old town, train station, the airport, the university, the mall
