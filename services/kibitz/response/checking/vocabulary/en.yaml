# The words that the checks treat specially, in lower case and with no accents. None belongs to one domain.

# "t" is what is left of "n't".
negations: no not t never none nor neither without cannot lack lacks lacking hardly
clause_breaks: but although though however while yet because
verdicts: "yes no"
numbers: >-
  zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
  nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million dozen half percent
  dollar dollars buck bucks cent cents euro euros pound pounds free
item_pronouns: it its they their them both
linking_verbs: is has offers serves sells also would makes

# Words that praise, report or connect, and so claim nothing that could be looked up.
neutral: >-
  good great nice lovely fine excellent wonderful fantastic amazing awesome terrific superb delightful brilliant solid
  strong perfect ideal enjoyable pleasant appealing popular favorite favourite standout highlight gem winner impressive
  delight pleasure promising reliable worth worthy well high highly top
  option choice pick bet match fit suit suggestion recommendation alternative candidate idea item product place spot
  thing something someone anyone one another first second next last plus bonus feature detail selection experience
  kind type sort style quality reputation way bit touch part side point reason
  fan lover enthusiast mood craving
  review reviewer customer people person folks guest visitor buyer shopper user others many several description listing
  say said tell told note mention describe call report write wrote written put add agree praise rave love like enjoy
  appreciate adore recommend suggest swear single according known knew think thought found find felt feel seem sound
  look try consider check start go going went come came get got give gave take make made keep stand turn shine earn win
  want wish prefer seek choose expect hope help see use need ask mind
  offer provide serve include boast bring deliver list show carry cost price away located
  also even especially particularly really truly definitely certainly simply absolutely clearly quite rather pretty
  still instead overall alternatively additionally meanwhile finally however otherwise either whether though although
  exactly right sure perhaps maybe often lot plenty much along around among thanks whose
  would could might may must shall let
  hello hi hey welcome glad happy please okay today
