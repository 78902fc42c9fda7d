# A bookshop that speaks Spanish. Its books and their reviews are fiction, written by a language model.
#
#   kibitz chat examples/libreria
#   kibitz eval examples/libreria examples/libreria/libreria.eval.yaml
title: Librería El Desvelo
# Picks the stemmer, the fixed replies and a multilingual encoder, which is downloaded on the first run.
# Customers may type with or without accents.
language: es
intro: ¡Hola! Cuéntame qué te apetece leer.
samples:
  - Busco un libro de misterio que sea divertido
  - Ciencia ficción por menos de 15 €
  - Un libro de cocina con recetas vegetarianas

catalog:
  domain: libros
  items: libros.csv
  reviews: opiniones.csv
  # Needed only for headings that Kibitz does not recognize. `kibitz check` shows what it found.
  columns: {name: título, description: sinopsis}
  review_columns: {item: id_libro, text: texto, rating: estrellas}

  constraints:
    - key: género
      description: El tipo de libro, como misterio, poesía o infantil.
    - formato
    - precio
    - páginas
    - key: otros
      description: El tema, el tono o para quién es.
      cumulative: true

  # Nothing is recommended until the genre is known.
  required:
    - keys: género
      question: ¿Qué género buscas? Tengo misterio, ciencia ficción, novela histórica o romántica, infantil, cocina y poesía.

  # With no `filters`, each constraint that is named after a column filters by that column.
