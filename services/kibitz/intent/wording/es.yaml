# Spanish, for any domain. `en.yaml` explains each section.

derived_endings: ando, iendo, mente, ción, dor, dora, ero, era, ería, illa
gerund_endings: ando, iendo
belonging_endings: ano, ana, és, esa, ol, ola, eno, ena, ino, ina

low_price: económico
negator: sin

words:
  function: >-
    de, del, al, para, por, con, sin, desde, hasta, sobre, entre, hacia, como, si, tan, muy, también, solo, aún, todavía,
    ya, aquí, ahora, todo, toda, todos, todas, cada, mucho, mucha, muchos, muchas, poco, más, menos, mismo, misma, ser,
    sea, sean, estar, esté, estén, sido, mi, mis, me, nos, te, se, le, les, tu, tus, nuestro, nuestra, otro, otra, otros,
    otras, pues, entonces, cuando, mientras, antes, después, he, ha, han, hemos, sería, fuera, eso, esto, lo
  filler: >-
    favor, porfa, hola, gracias, vale, ok, claro, bueno, buena, buenos, buenas, buen, bien, genial, perfecto, perfecta,
    excelente, estupendo, mejor, mejores, malo, mala, mal, adiós, perdón, realmente, bastante, tipo, clase, hoy, mañana,
    noche, día, vez, encontrar, buscar, dar, dime, decir, ayudar, ayuda, saber, sé, creo, pienso, ir, voy, vamos, iré,
    hacer, tomar, probar, ver, comprar, pedir, elegir, usar, parece, suena, gusta, gustan, encanta, encantan, gustaría,
    recomendar, recomiendas, recomienda, recomiéndame, recomendación, recomendaciones, sugerir, sugieres, sugerencia,
    idea, ideas, sirva, sirvan, ofrezca, disponible, vivo, estoy, estamos, soy, somos, tengo, tenemos, zona, ciudad,
    alguien, gente, posible, cambiar, cambia, debe, tener, quedo, llevo, importa, nuevo, estado,
    esposa, marido, novia, novio, amigo, amigos, tarde, lunes, martes, miércoles, jueves, viernes, sábado, domingo
  subject: yo, nosotros, me, nos, quiero, busco, necesito, prefiero, soy, estoy, tengo, ya
  auxiliary: >-
    es, son, está, están, tiene, tienen, tienes, tenéis, hay, puedo, puede, puedes, pueden, podría, podrías, acepta,
    aceptan, sirve, sirven, viene, vienen, abre, abren, cierra, cierran, hacen, cuesta, cuestan, queda, incluye
  asking: qué, cuál, cuáles, dónde, cuándo, cuánto, cuánta, cuántos, cuántas, cómo, quién
  pronoun: ese, esa, eso, este, esta, esos, esas, estos, estas, ellos, ellas, su, sus, allí, ahí, lo
  definite: el, la, los, las, ese, esa, este, esta, esos, esas, del, al
  indefinite: un, una, unos, unas, algo, algún, alguna, alguno, algunos, algunas, otro, otra
  thing: uno, sitio, sitios, lugar, lugares, opción, opciones, cosa, cosas, producto, productos, artículo, artículos
  judging: suena, parece
  whichever: algo
  than: que
  already: ya
  plural: ellos, ellas, estos, estas, esos, esas, los, las, la
  self: yo, me, soy, somos, mi, odio, detesto, nunca, siempre
  being: soy, somos
  copula: es, son
  habit: encanta, encantan, adoro, odio, detesto, alérgico, alérgica, intolerante, nunca, siempre, favorito, favorita, soporto
  consent: sí, vale, ok, claro
  attaching: con
  site: sitio, sitios, lugar, lugares
  existential: hay
  intensifier: muy, demasiado, tan, bastante
  enquiring: dime, decir, saber, dame, cuéntame, explica, explícame, información, detalles, pregunta
  requesting: quiero, necesito, busco, recomiendas, recomiéndame
  opening: abierto, abierta, abra
  day: lunes, martes, miércoles, jueves, viernes, sábado, domingo, sábados, domingos
  timing: el, los, a, las, hasta, y
  comparing: compara, comparar, diferencia, diferencias
  where: dónde
  moving_on: ahora, también, además, y
  whole: todo, toda, todos, todas
  choosing: cuál
  and: y, e
  or: o, u, ni
  having: tiene, tienen, tenga, tengan, con, hay, sirve, sirven
  relative: con, que, de, en
  infinitive: para, a
  purpose: para
  of: de
  linking: sea, ser, que
  locative: en
  nearness: cerca, junto, alrededor
  street: calle, avenida, av, avda, plaza, paseo, carretera, camino, bulevar, ronda
  bearing: norte, sur, oeste
  district: centro
  money: precio, precios, coste, costo, presupuesto, gastar, pagar, dinero, cueste
  rated: valoración, puntuación
  answer: sí, vale, ok, claro, gracias, genial, perfecto, hola
  praise: buen, buena, buenos, buenas, excelente
  addressee: tienes, tenéis, conoces, recomiendas
  excess: demasiado
  degree: demasiado, muy, tan

phrases:
  counting: cuántos, cuántas
  spanning: rango
  want: >-
    quiero, queremos, quisiera, quería, busco, buscamos, buscando, necesito, necesitamos, me gustaría, me apetece,
    se me antoja, ganas de, dame, muéstrame, enséñame
  seeking: dónde puedo, dónde podemos, dónde se puede
  propose: qué tal, y qué tal, qué hay de
  name_lead: háblame de, háblame del, más sobre, más de, información de, información sobre, opinas de, compara, llamado, estado en
  negation: >-
    no, ya no, nada, nada de, nunca, sin, ni, tampoco, excepto, salvo, todo menos, cualquier cosa menos, lo que sea menos,
    evitar, odio, detesto, alérgico a, alérgica a, alérgico al, alérgica al, harto de, harta de
  no_effect: >-
    no solo, buenos días, buenas tardes, buenas noches, por favor,
    primera vez, última vez, al menos, por cierto, de acuerdo
  lapsed: ya no
  unsure: no sé, ni idea
  approval: no está mal, por qué no
  similar: algo como, uno como, parecido a, parecida a, similar a, parecido al
  contrast: pero, aunque, sin embargo, porque, sino, siempre que
  soft: preferiblemente, preferentemente, idealmente, de preferencia, quizá, quizás, tal vez, ojalá, mejor si
  soft_clause: si es posible, a ser posible, si puede ser, si se puede, no es imprescindible
  leaning: prefiero, preferimos, preferiría, estaría bien, sería ideal, sería genial
  instead: mejor, en realidad, pensándolo bien, pensándolo mejor, he cambiado de idea, cambié de opinión, cambia a, más bien
  instead_of: en vez de, en lugar de
  also: también, además
  waive: >-
    no importa, no me importa, da igual, me da igual, da lo mismo, me da lo mismo, es igual, sin preferencia,
    no tengo preferencia, sin límite, olvida, olvídate de, olvídate del, quita, elimina, ignora, no necesito,
    no hace falta, no es problema, sorpréndeme, tú eliges
  any: cualquier, cualquiera, lo que sea, el que sea, la que sea
  anywhere: donde sea, cualquier sitio, cualquier lugar, cualquier parte, cualquier zona
  restart: >-
    empezar de nuevo, empecemos de nuevo, empieza de nuevo, empezamos de nuevo, volver a empezar, de cero, desde cero,
    olvida todo, olvídalo todo, borra todo, reinicia, reiniciar, nueva búsqueda
  alternative: >-
    otra cosa, algo más, algo diferente, algo distinto, otra opción, otras opciones, más opciones, otro sitio,
    otro lugar, qué más, alternativas, alguna otra, algún otro, muéstrame más, dame más, dame otro, dame otra
  overview: >-
    cuéntame más, dime más, háblame de, háblame del, más sobre, más detalles, más información, compara, compáralos,
    compáralas, comparar, diferencia, diferencias, pros y contras, ventajas y desventajas, dice la gente, opina la gente,
    describe, cuál es mejor
  conditional: si es así, y si es así, si no, y si no, en ese caso
  first: primero, primera, primer, número uno, número 1, opción 1
  second: segundo, segunda, número dos, número 2, opción 2
  third: tercero, tercera, tercer, número tres, número 3, opción 3
  fourth: el cuarto, la cuarta, número 4, opción 4
  fifth: quinto, quinta, número 5, opción 5
  last: último, última
  first_two: dos primeros, dos primeras
  last_two: dos últimos, dos últimas
  every: ambos, ambas, los dos, las dos, los tres, las tres, todos ellos, todas ellas, cada uno, cada una
  none_of_them: ninguno, ninguna, ninguno de los dos, ninguna de las dos
  rest: el otro, la otra, los otros, las otras, los demás, las demás, el resto, del otro
  earlier: anterior, de antes
  cheap: barato, barata, baratos, baratas, económico, económica, económicos, económicas, asequible, buen precio
  dear: caro, cara, caros, caras, costoso, costosa, gama alta
  moderate: precio medio, precio moderado, gama media
  more: más, mayor
  less: menos, menor

comparisons:
  price:
    lower: más barato, más barata, más baratos, más baratas, más económico, más económica, menos caro, menos cara,
      cuesta menos, cueste menos, demasiado caro, demasiado cara, demasiado caros, menor precio
    higher: más caro, más cara, más caros, más caras, cuesta más
  distance:
    lower: más cerca, más cercano, más cercana, demasiado lejos
    higher: más lejos
  rating:
    higher: mejor valorado, mejor valorada, mejor valorados, mejor valoración, mejor puntuación, mejores reseñas,
      mejores opiniones, más estrellas
    lower: peor valorado, peor valorada
  peso:
    lower: más ligero, más ligera, más liviano, pesa menos, demasiado pesado
    higher: más pesado, más pesada
  tamaño, pantalla, capacidad, superficie:
    lower: más pequeño, más pequeña, demasiado grande
    higher: más grande, demasiado pequeño, demasiado pequeña
  longitud, páginas, duración:
    lower: más corto, más corta, demasiado largo
    higher: más largo, más larga
  año, añada, cosecha:
    lower: más antiguo, más antigua, más viejo
    higher: más nuevo, más nueva, más reciente

superlatives: máximo, máxima, mínimo, mínima

concepts:
  peso: ligero, ligera, pesado, pesada
  color: negro, blanco, rojo, azul, verde, amarillo, rosa, morado, naranja, marrón, gris, beige, plateado, dorado
  tamaño, talla: pequeño, mediano, grande, xs, xl, xxl
  ambiente, atmósfera: tranquilo, relajado, animado, divertido, acogedor, elegante, moderno, familiar
  material: madera, metal, acero, plástico, vidrio, cerámica, goma, cuero, lana, algodón
  ocasión: boda, fiesta, cumpleaños, trabajo, viaje, vacaciones, diario, formal, verano, invierno

qualities: >-
  alta calidad, fiable, duradero, cómodo, limpio, fresco, sano, fuerte, ligero, pesado, suave, cálido, caliente, frío,
  dulce, intenso, sencillo, popular, único, auténtico, local, bonito, con estilo, rápido, fácil de usar, seguro,
  abundante, amplio, impermeable, ecológico, personal amable, atención al cliente, para niños, para grupos,
  para mascotas, un regalo, vistas, al aire libre, accesible, entretenido, celebración, negocios, deporte, colegio

general: persona, personas

catch_all: otro, otros, otras, adicional, adicionales, extra, extras, características, others
place_keys: ubicación, ciudad, zona, barrio, lugar, localidad, dónde, destino, location
example_leads: p. ej., por ejemplo, como, ej.

small_talk:
  farewell: adiós, chao, chau, hasta luego, hasta pronto, hasta mañana, nos vemos, eso es todo
  thanks: gracias, agradezco
  abilities: ayuda, ayudar, ayudarme, quién eres, qué eres, qué puedes hacer, qué sabes hacer, cómo funciona, cómo funcionas
  greeting: hola, buenas, buenos días, qué tal, cómo estás

same_keys:
  - marca, fabricante, proveedor, brand, vendor
  - tipo, categoría, clase, género, sección, type, category
same_sizes:
  - s, pequeña, pequeño, small
  - m, mediana, mediano, medium
  - l, grande, large
  - xl, extra grande, x large

places: >-
  madrid, barcelona, sevilla, valencia, buenos aires, ciudad de méxico, bogotá, lima, santiago, parís, londres,
  nueva york, el casco antiguo, la estación de tren, el aeropuerto, la universidad
