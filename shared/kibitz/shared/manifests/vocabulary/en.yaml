# Headings are compared without case, spaces or accents. Within a list, the earlier heading wins.
headings:
  id: [item id, id, product id, business id, handle, url handle, uuid, asin, slug, listing id, key]
  name: [name, item name, product name, title, product title, item title, display name, business name, product, item]
  description: [description, body, body html, long description, product description, short description, desc,
    summary, about, overview, synopsis, blurb, details]
  link: [link, url, product url, product link, permalink, website, web, external url, page, homepage]
  image: [image, image url, image link, image src, product image url, images, image urls, photo, photo url, picture,
    img, thumbnail, cover]
  price: [price, variant price, selling price, retail price, unit price, regular price, sale price, list price,
    price range, price per night, rate, fee]
  currency: [currency, currency code, price currency]
  sku: [sku, variant sku, product code, item code, item number, part number, article number, reference, ref, code,
    mpn, isbn]
  rating: [rating, stars, average rating, avg rating, star rating, review rating, score, review score, overall]
  hours: [hours, opening hours, open hours, business hours, opening times]
  address: [address, street address, full address, street, address 1, address line 1]
  city: [city, town, locality]
  postal_code: [postal code, postcode, zip, zip code]
  latitude: [latitude, lat]
  longitude: [longitude, lon, lng, long]
  coordinates: [coordinates, location, lat lng, lat lon, position, geo]
  stock: [in stock, stock, stock status, availability, available, is available, inventory, inventory quantity,
    variant inventory qty, stock quantity, stock qty, stock level, stock count, units in stock, quantity in stock,
    quantity available, on hand, qty on hand, quantity, qty]
  listed: [is open, published, published on online store, active, is active, status, business status]
  withdrawn: [out of stock, sold out, discontinued, permanently closed, is closed, archived]
  code: [phone, telephone, phone number, tel, fax, barcode, variant barcode, ean, upc, gtin, model, model number,
    version]
  kind: [category, categories, product type, type, product category, cuisine, cuisines, genre, genres, kind,
    department, collection]
  several: [category, categories, product category, tags, keywords, cuisine, cuisines, genre, genres, colors, colours,
    sizes, amenities, allergens]
  facet: [brand, vendor, manufacturer, author, color, colour, size, material, style, gender, area, neighborhood,
    neighbourhood, region, country]
  reviews: [reviews]
  review_id: [review id, id]
  review_item: [item id, product id, business id, product handle, handle, asin, sku, product sku, item name,
    product name, product title, product, item, id, name, title]
  review_text: [review, text, review text, review body, review content, body, comment, comments, content,
    comment content, feedback, reviews, opinion]
  # The columns of Shopify's and WooCommerce's exports.
  shop_handle: [handle, url handle]
  shop_parent: [parent]
  shop_tracker: [variant inventory tracker, inventory tracker]
  shop_policy: [variant inventory policy, continue selling when out of stock]
  shop_sale_price: [sale price]
  shop_regular_price: [regular price]
  shop_sale_dates: [date sale price starts, date sale price ends]
  shop_short_description: [short description]
  shop_type: [type]
  shop_visibility: [visibility in catalog, visibility in catalogue]
# Regular expressions, matched against the whole of a heading's words.
patterns:
  private: '(.* )?(costs?|cogs|margins?|markup|profit|wholesale|suppliers?|commission|private|confidential|(purchase|buy|buying|trade) price|(internal|staff|admin) (notes?|comments?|memo|use|only|code|id|ref|reference))( .*)?|internal'
  not_private: '(.* )?(shipping|delivery|postage|low|non) (cost|costs|profit)|cost for two|private (?!notes?|comments?).*'
  option_name: '(?:option|attribute) ?(\d+) name'
  option_value: '(?:option|attribute) ?(\d+) values?(?: s)?'
  shop_internal: '(seo|google shopping|meta|download|tax|included|option ?\d+|attribute \d+) .*|variant (grams|inventory .*|fulfillment service|requires shipping|taxable|tax code|weight unit|image.*)|image (position|alt text)|gift card|is featured|visibility in catalog.*|date sale price .*|low stock amount|backorders allowed|sold individually|allow customer reviews|purchase note|shipping class|parent|grouped products|upsells|cross sells|button text|position|charge tax|inventory tracker|continue selling .*|requires shipping|fulfillment service|weight unit for display'
values:
  "yes": ["yes", "true", "y"]
  "no": ["no", "false", "n"]
  unknown: [n/a, "#n/a", "null", nan, "-", "--", "—", "–", "?", "#ref!", "#value!", "#div/0!", "#name?"]
  available: [in stock, available, active, open, operational, published, low stock, limited, limited availability,
    backorder, on backorder, preorder, x]
  unavailable: [out of stock, out, oos, sold out, unavailable, not available, not in stock, no stock, none,
    discontinued, closed, permanently closed, closed permanently, inactive, draft, archived, hidden, unpublished]
  total: [total, totals, grand total, sum]
  free: [free]
  place: [location, place, area, city, neighborhood, neighbourhood, address, where]
  price: [price, price range, budget, cost]
  others: [others]
phrases:
  items: items
  wanted: The {} that the person wants.
  place: Where it should be.
  price: What the person wants to pay.
  others: Any other wish.
