# Headings are compared without case, spaces or accents. Within a list, the earlier heading wins.
headings:
  id: [identificador, id producto, id del producto, id de producto, id artículo, producto id, clave]
  name: [nombre, nombre del producto, nombre producto, título, producto, artículo, denominación]
  description: [descripción, descripción larga, descripción del producto, descripción corta, resumen, sinopsis,
    detalles]
  link: [enlace, url del producto, url externa, sitio web, página web, página, vínculo]
  image: [imagen, imágenes, url de la imagen, url imagen, foto, fotos, portada]
  price: [precio, pvp, precio de venta, precio venta, precio con iva, precio unitario, precio normal, precio medio,
    precio por noche, rango de precios, tarifa, importe]
  currency: [moneda, divisa]
  sku: [referencia, código, código de producto, cód]
  rating: [valoración, puntuación, calificación, estrellas, nota media, nota]
  hours: [horario, horarios, horario de apertura]
  address: [dirección, domicilio, calle]
  city: [ciudad, localidad, municipio, población]
  postal_code: [código postal, cp]
  latitude: [latitud]
  longitude: [longitud]
  coordinates: [coordenadas, ubicación]
  stock: [en stock, en inventario, en existencia, existencias, existencia, disponible, disponibilidad, inventario,
    unidades, cantidad]
  listed: [publicado, activo, estado]
  withdrawn: [agotado, sin stock, descatalogado, cerrado permanentemente]
  code: [teléfono, móvil, código de barras, modelo, versión]
  kind: [categoría, categorías, tipo de producto, tipo, cocina, tipo de cocina, género, familia, sección]
  several: [categoría, categorías, etiquetas, géneros, colores, tallas, servicios, alérgenos]
  facet: [marca, fabricante, autor, talla, tamaño, estilo, barrio, zona, región, país, origen]
  reviews: [reseñas, opiniones]
  review_id: [id reseña, id de reseña]
  review_item: [id producto, id del producto, id de producto, id artículo, producto id, referencia, código, producto,
    artículo, nombre del producto, nombre, título]
  review_text: [reseña, opinión, comentario, texto, comentarios, reseñas, opiniones, crítica]
  shop_parent: [superior, padre]
  shop_sale_price: [precio rebajado, precio de oferta]
  shop_regular_price: [precio normal]
  shop_sale_dates: [día en que empieza el precio rebajado, día en que termina el precio rebajado]
  shop_short_description: [descripción corta]
  shop_type: [tipo]
  shop_visibility: [visibilidad en el catálogo]
# Regular expressions, matched against the whole of a heading's words, which have no accents.
patterns:
  private: '(.* )?(costes?|costos?|margen|ganancia|mayorista|proveedor(es)?|comision|confidencial|precio (de )?compra|(notas?|uso|comentarios?) (intern|privad)[oa]s?)( .*)?|beneficio'
  not_private: '(costes?|costos?) (de |del )?(envio|entrega)'
  option_name: 'nombre del atributo (\d+)'
  option_value: 'valor(?: ?es)? del atributo (\d+)'
  shop_internal: '.*(atributo|impuesto|descarga).*|esta destacado|visibilidad .*|dia en que .*|cantidad de bajo inventario|permitir .*|vendido individualmente|nota de compra|clase de envio|superior|padre|productos agrupados|ventas (dirigidas|cruzadas)|texto del boton|posicion'
values:
  "yes": [sí, si, verdadero]
  "no": ["no", falso]
  unknown: [n/d, "#n/d", s/d]
  available: [en stock, disponible, en existencia, hay existencias, activo, abierto, publicado, pocas unidades,
    últimas unidades, bajo pedido]
  unavailable: [agotado, agotada, sin stock, sin existencias, no disponible, fuera de stock, no hay, descatalogado,
    cerrado, cerrado permanentemente, inactivo, borrador, archivado]
  total: [total, totales, total general, suma]
  free: [gratis, gratuito]
  place: [ubicación, lugar, zona, ciudad, barrio, dirección]
  price: [precio, rango de precios, presupuesto]
  others: [otros]
phrases:
  items: productos
  wanted: "Lo que la persona busca en cuanto a {}."
  place: Dónde debe estar.
  price: Lo que la persona quiere pagar.
  others: Cualquier otro deseo.
