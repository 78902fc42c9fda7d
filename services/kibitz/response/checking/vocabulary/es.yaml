# The Spanish counterpart of en.yaml.

negations: no ni nunca jamas sin nada ningun ninguno ninguna tampoco carece apenas
clause_breaks: pero aunque sino mientras porque
verdicts: "si no"
numbers: >-
  cero dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince veinte treinta cuarenta cincuenta
  sesenta setenta ochenta noventa cien ciento mil millon docena mitad euro euros dolar dolares peso pesos centimos gratis
item_pronouns: tiene tienen su sus ambos ambas ofrece ofrecen
linking_verbs: es tiene ofrece sirve vende tambien seria

neutral: >-
  bueno buen buena gran grande genial estupendo excelente fantastico magnifico maravilloso increible perfecto ideal
  agradable atractivo popular favorito joya solido fiable interesante bien pena
  opcion eleccion apuesta acierto sugerencia recomendacion alternativa idea articulo producto lugar sitio cosa alguien
  primero primera segundo siguiente ultimo detalle seleccion experiencia tipo estilo calidad fama toque punto razon
  amante aficionado antojo
  resena opinion cliente gente persona comprador usuario varios descripcion ficha
  decir dice dicen dijo comentar mencionar describir llamar contar cuenta escribir anadir coincidir elogiar alabar
  encantar gustar disfrutar apreciar valorar recomendar recomiendo recomiendan sugerir sugiero segun conocido creer creo
  pensar encontrar parecer sonar suena mirar probar prueba considerar empezar ir venir viene dar hacer destacar brillar
  ganar merecer valer encajar querer quieres preferir prefieres buscar elegir esperar ayudar ver usar necesitar resultar
  poder puede puedes puedo podria ser estar tener
  ofrecer servir sirve incluir traer figurar costar cuesta precio situado
  ademas incluso especialmente realmente sin duda bastante aun tambien finalmente quiza quizas tal vez justo claro
  gracias hola bienvenido encantado favor vale hoy aqui
