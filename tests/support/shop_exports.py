"""Made-up products in the columns that Shopify and WooCommerce export."""

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,Variant Grams,\
Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Image Src,Image Position,\
SEO Title,Cost per item,Status
tee,Plain Tee,<p>Soft cotton.</p>,Acme,Shirts,"summer, basics",TRUE,Size,S,T-S,100,shopify,0,deny,9.00,\
https://example.com/1.jpg,1,Buy,3.21,active
tee,,,,,,,,M,T-M,100,shopify,4,deny,12.00,,,,3.21,
tee,,,,,,,,L,T-L,100,shopify,0,continue,14.00,,,,3.21,
tee,,,,,,,,,,,,,,,https://example.com/2.jpg,2,,,
cap,Cap,,Acme,Hats,,TRUE,Title,Default Title,'0042,50,,0,deny,8.00,,,,2.00,active
bag,Bag,,Bolt,Bags,,TRUE,Title,Default Title,B-1,50,shopify,0,deny,20.00,,,,2.00,active
pin,Pin,,Bolt,Bags,,TRUE,Title,Default Title,P-1,50,shopify,9,deny,2.00,,,,1.00,draft
"""

WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Visibility in catalog,Short description,Description,Date sale price starts,Tax status,\
In stock?,Stock,Sale price,Regular price,Categories,Images,Parent,Attribute 1 name,Attribute 1 value(s),Meta: _note
10,variable,hood,Hoodie,1,visible,,Warm.,,taxable,1,,,,Clothing > Tops,https://example.com/h.jpg,,\
Color,"Red, Blue, Tan",x
11,variation,hood-r,Hoodie - Red,1,visible,,,,taxable,1,,35,45,,,hood,Color,Red,
12,variation,hood-b,Hoodie - Blue,1,visible,,,,taxable,backorder,0,,45,,,id:10,Color,Blue,
13,variation,hood-t,Hoodie - Tan,1,visible,,,,taxable,0,0,,50,,,hood,Color,Tan,
14,simple,belt,Belt,1,visible,Leather.,,2999-01-01,taxable,1,5,10,20,Accessories,,,,,
15,simple,sock,Sock,-1,visible,,,,taxable,1,5,,3,Accessories,,,,,
"""
