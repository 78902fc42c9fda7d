# Clauses by what they do, for any domain. Written and labelled by a language model (model-labelled).
# "Alpha" stands for the name of an item.
prefer: |
  quiero algo ligero
  necesito uno impermeable
  busco un regalo para mi hermana
  me gustaría algo tranquilo con vistas
  estoy buscando un modelo para principiantes
  algo por menos de 50 euros
  algo un poco más moderno
  preferiblemente azul
  a ser posible cerca de la estación
  tiene que ser portátil
  que tenga garantía
  me gustan las novelas de misterio
  me encanta el jazz
  prefiero el cuero
  me apetece algo dulce
  mi presupuesto es de 300 euros
  soy zurdo
  estoy en Lisboa
  vivo en la calle Mayor
  ¿puedes buscarme uno barato en Bilbao?
  ¿me recomiendas una mochila resistente?
  ¿tienes algo en verde?
  ¿tenéis tiendas de campaña?
  ¿hay algún sitio con jardín en Lugo?
  ¿dónde puedo encontrar una bici usada?
  ¿qué me recomiendas para un día de lluvia?
  ¿qué tal algo nórdico?
  muéstrame mantas de lana
  recomiéndame una novela corta
  mejor una tableta
  cualquier cosa menos plástico
  nada de terror
  no quiero nada pesado
  no me gustan las novelas negras
  odio las multitudes
  que no sea muy caro
  el precio no importa
  me da igual la marca
  con envío gratis
  para un cumpleaños
  en el centro
  roble
  novela histórica por favor
  rojo o negro
offer: |
  ¿qué me recomiendas?
  ¿alguna sugerencia?
  recomiéndame algo
  dame ideas
  ayúdame a elegir algo
  ¿qué tienes?
  ¿qué opciones hay?
  otra cosa
  otro
  más
  muéstrame más
  siguiente
  ¿qué más hay?
  ¿tienes algo más?
  ¿hay otras opciones?
  sigue buscando
inquire: |
  ¿cuánto cuesta?
  cuánto vale Alpha
  ¿cuánto pesa?
  ¿cuál es la dirección?
  ¿qué horario tienen?
  a qué hora cierran
  ¿abre los domingos?
  ¿está abierto ahora?
  ¿dónde está?
  dónde queda Alpha
  ¿viene con cargador?
  tiene ascensor
  ¿tiene garantía?
  ¿Alpha tiene piscina?
  ¿tienen aparcamiento?
  ¿aceptan tarjetas?
  ¿hay que reservar?
  ¿hay descuento para estudiantes?
  ¿puedo llevar a mi perro?
  ¿se puede lavar?
  ¿es impermeable?
  ¿es ruidoso el primero?
  ¿qué dice la gente?
  ¿de qué está hecho?
  ¿qué me recomiendas de allí?
  ¿quién lo escribió?
  ¿qué tal es el servicio?
  ¿cuál es más ligero?
  cuál tiene mejores opiniones
  ¿en qué se diferencian?
  compáralos
  cuéntame más
  háblame de Alpha
  dime si tiene balcón
  dame su dirección
  quiero saber el precio
  me gustaría saber si es seguro
  ¿y el segundo?
  ¿y la garantía?
accept: |
  sí
  sí por favor
  claro
  perfecto
  suena bien
  me parece bien
  me sirve
  es justo lo que buscaba
  tiene buena pinta
  me lo llevo
  me quedo con el primero
  me quedo con Alpha
  iré allí
  lo voy a probar
  vamos a ese
  me gusta
  me gusta Alpha
  me gusta el segundo
  me encanta
  me gustan los dos
  quiero ese
  quiero Alpha
  prefiero el primero
  el segundo
  la última por favor
  buena elección
  trato hecho
acknowledge: |
  gracias
  muchas gracias
  gracias por tu ayuda
  muy amable
  vale
  ok
  de acuerdo
  genial
  bien
  estupendo
  eso es todo
reject: |
  no
  no gracias
  ese no
  el primero no
  Alpha no
  ninguno
  ninguna de las dos
  no me gusta
  no me gusta Alpha
  no me gusta el segundo
  no me convence
  no me interesa
  no quiero ese
  no quiero ir allí
  paso
  descarta ese
  ya he estado allí
  ya fui
  ya lo tengo
  ya lo he leído
  ya lo probé
  no es lo que busco
  no es mi estilo
  suena fatal
  Alpha es horrible
  es demasiado caro
  demasiado lejos
chat: |
  hola
  buenos días
  buenas
  ¿cómo estás?
  ¿qué tal?
  ¿quién eres?
  ¿eres un robot?
  ¿qué sabes hacer?
  ayuda
  cuéntame un chiste
  ¿qué tiempo hace hoy?
  ¿qué hora es?
  ¿cuál es la capital de Perú?
  escribe un poema
  me llamo Ana
  estoy aburrido
  jaja
  mmm
  pues
  bueno
  espera
  déjame pensar
  ya veo
  no sé
  perdón
  por favor
  adiós
  hasta luego
survey: |
  ¿qué vendéis?
  ¿qué venden en esta tienda?
  qué tipo de cosas tenéis
  ¿qué categorías hay?
  ¿qué marcas tienen?
  ¿qué autores tenéis?
  ¿cuántos tenéis?
  ¿cuántas lámparas hay?
  ¿cuál es el rango de precios?
  muéstrame todos los tés
  enséñame todo
consult: |
  ¿hacéis envíos a Chile?
  ¿cuánto cuesta el envío?
  ¿cuánto tarda la entrega?
  ¿cuál es la política de devoluciones?
  ¿puedo devolver una tetera?
  ¿qué formas de pago aceptan?
  ¿a qué hora abrís?
  ¿abren los sábados?
  ¿dónde está la tienda?
  ¿envolvéis para regalo?
task: |
  ¿dónde está mi pedido?
  ¿han enviado ya mi lámpara?
  mi pedido no ha llegado
  el jarrón me llegó roto
  la batidora que compré no funciona
  me habéis mandado otro artículo
  quiero un reembolso
  cancela mi pedido
  me han cobrado dos veces
handoff: |
  quiero hablar con una persona
  ¿puedo hablar con alguien?
  pásame con un agente
  un humano, por favor
  atención al cliente
  ¿cómo puedo contactar con vosotros?
