# The messages are typed without accents, as many customers type them.
Un misterio divertido:
  - say: Busco un libro de misterio que sea divertido
    intents: provide_preference
    action: recommend
    state:
      hard: {género: misterio}
    items: {first: Té para un difunto}
  - say: Cuantas paginas tiene el primero?
    intents: inquire
    action: answer
    reply: "208"
  - say: Perfecto, me lo llevo
    intents: accept
    action: acknowledge
    state: {accepted: Té para un difunto}

Un presupuesto:
  - say: Ciencia ficcion por menos de 15 €
    state:
      hard: {género: ciencia ficción}
    items: Manual para apagar un robot

Se pregunta el género:
  - say: Quiero algo de tapa dura
    action: request_information
    reply: ¿Qué género buscas?
  - say: novela historica
    action: recommend
    items: La cartógrafa de Cádiz

Las opiniones deciden:
  - say: Un libro de cocina con recetas vegetarianas
    items: {first: La huerta en la sartén}

Un libro ya leído:
  - say: Un misterio con un final sorprendente
    items: {first: El faro de las ánimas}
  - say: El primero ya lo he leido, dame otro
    intents: {includes: reject}
    state: {rejected: El faro de las ánimas}
    items: {among: [Té para un difunto, Expediente Albufera]}
