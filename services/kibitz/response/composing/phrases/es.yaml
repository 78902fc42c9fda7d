# What the bot says in Spanish when no model speaks for it. en.yaml explains the keys.

list_and: "{most} y {last}"
list_or: "{most} o {last}"
list_and_changes_before: '^\W*h?i(?![aeou])'
list_and_changed: "{most} e {last}"
list_or_changes_before: '^\W*(h?o|8)'
list_or_changed: "{most} u {last}"
decimal_mark: ","

accepted: "¡Buena elección! Espero que {names} te guste. Si necesitas algo más, dímelo."
accepted_several: "¡Buena elección! Espero que {names} te gusten. Si necesitas algo más, dímelo."
out_of_stock: "Lo siento, ahora mismo no nos queda {names}."
accepted_briefly: "Perfecto, {names}."
rejected: "De acuerdo, descarto {names}. ¿Busco otra opción?"
rejected_briefly: "De acuerdo, descarto {names}."
started_over: "De acuerdo, empecemos de nuevo."

ask_keys: "¿Qué {keys} tienes en mente?"
ask_anything: "¿Qué estás buscando?"
ask_more: "¿Hay algo más que te importe?"
refused: "Lo siento, no reconozco {values}."

remind: "Recuerdo que {preferences}, así que lo he tenido en cuenta."
conflict: "No puedo contentar a todos: {first}, mientras que {others}."
you_want: "prefieres {values}"
you_avoid: "no quieres {values}"
they_want: "{name} quiere {values}"
they_avoid: "{name} no quiere {values}"

offer_one: "Esta es mi sugerencia."
offer_several: "Esto es lo que te sugiero."
offer_one_closing: "¿Te convence, o quieres saber algo más?"
offer_several_closing: "Pregúntame lo que quieras sobre estas opciones, o dime cuál prefieres."
first_match: "{name} encaja bien con {wanted}."
next_match: "{name} también encaja con {wanted}."
first_option: "{name} merece un vistazo."
next_option: "{name} es otra opción."
distance: "Está a {distance}."
unknown: "No he podido confirmar que cumpla lo que pides de {constraints}: el catálogo no lo indica."
unsupported: "No he encontrado nada que confirme {aspects}."
objection: "Eso sí, hay opiniones encontradas. Una reseña dice: {quote}"

first_review: "Una reseña dice: {quote}"
next_review: "Otra añade: {quote}"
later_review: "Una tercera dice: {quote}"
same_review: "Y añade: {quote}"
description: "Su descripción dice: {quote}"
more_description: "Y continúa: {quote}"

fact: "{label}: {value}"
fact_true: "sí"
fact_false: "no"
price: "precio"
rating: "valoración"
distance_label: "distancia"
describing_label: '^(sin|con|en|para|apt[oa]|abiert[oa]|cerrad[oa]|admite|acepta|tiene)\b|(ble|ad[oa]|ic[oa]|an[oa])$'
has: "{name} figura con {label}."
has_not: "{name} figura sin {label}."
is: "{name} figura como {label}."
is_not: "{name} no figura como {label}."
affirmed: "Sí, {statement}"
denied: "No, {statement}"
about: "{name} – {details}."
first_review_of: "Sobre {name}, una reseña dice: {quote}"
description_of: "La descripción de {name} dice: {quote}"
not_known: "En el caso de {name}, no lo sé: no he encontrado nada al respecto."
not_known_question: "{question} No lo sé en el caso de {name}."
no_item: "No sé a cuál te refieres. Pregúntame por su nombre, o dime qué estás buscando."

lower_price: "{name} cuesta menos."
higher_price: "{name} cuesta más."
lower_distance: "{name} está más cerca."
higher_distance: "{name} está más lejos."
lower_rating: "{name} tiene peor valoración."
higher_rating: "{name} tiene mejor valoración."
lower: "{name} tiene un valor más bajo de {measure}."
higher: "{name} tiene un valor más alto de {measure}."
lowest_price: "{name} es la opción más barata."
highest_price: "{name} es la opción más cara."
lowest_distance: "{name} es la opción más cercana."
highest_distance: "{name} es la opción más lejana."
lowest_rating: "{name} tiene la peor valoración."
highest_rating: "{name} tiene la mejor valoración."
lowest: "{name} tiene el valor más bajo de {measure}."
highest: "{name} tiene el valor más alto de {measure}."
tie: "{names} empatan en {measure}."
no_winner: "No sé cómo se comparan en {measure}."
values: "Figura {values}."
value_of: "{value} para {name}"
no_value: "No tengo el dato de {measure} de {name}."
unmeasured: "No tengo datos suficientes para comparar por {measures}."

no_match: "Lo siento, no he encontrado nada que cumpla todo eso."
nothing_new: "No tengo nada nuevo que encaje. Ya te he sugerido {names}."
relax_one: "Si eres flexible con {constraint}, tengo una opción."
relax_several: "Si eres flexible con {constraint}, tengo {count} opciones."
relax_anything: "¿Quieres probar con algo distinto?"

farewell_pattern: '\b(adios|chao|chau|hasta (luego|pronto|manana)|nos vemos|eso es todo)\b'
farewell: "Hasta pronto, vuelve cuando quieras."
thanks_pattern: '\b(gracias|agradezco)\b'
thanks: "¡De nada!"
abilities_pattern: '\b(ayuda|ayudar(me)?|quien eres|que eres|que (puedes|sabes) hacer|como funcionas?)\b'
abilities: "Recomiendo {domain}, te muestro en qué me baso y respondo a tus preguntas."
greeting_pattern: '\b(hola|buenas|buenos dias|que tal|como estas)\b'
greeting: "¡Hola!"
not_understood: "No sé si te he entendido, pero puedo ayudarte a elegir {domain}."
steer_first: "Dime qué buscas y te sugiero algo."
steer_on: "Puedes preguntarme por mis sugerencias, o decirme qué busco ahora."
any_domain: "opciones de este catálogo"

passage: "Esto es lo más cercano que he encontrado: {quote} [{number}]"
no_passage: "No lo sé: no he encontrado nada sobre eso en mis documentos."
sources: "Fuentes: {sources}"
no_model: >-
  Necesito un modelo de lenguaje para responder y no hay ninguno conectado. Define `OPENAI_API_KEY` para usar OpenAI, u
  `OPENAI_BASE_URL` y `KIBITZ_MODEL` para usar un servidor compatible como Ollama, en el entorno o en `.env`. Después,
  reinicia Kibitz.
