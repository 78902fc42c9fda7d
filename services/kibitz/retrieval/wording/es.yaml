# Words of Spanish that belong to no domain. The keys are explained in en.yaml.
negators: >-
  no sin nunca jamás ni tampoco nada ningún ninguna ninguno apenas carece carecen falta faltan faltaba ojalá poco
  libre
absence_suffixes: free
phrase_starts: y e porque cuando mientras si pues además en para con por
contrasts: pero aunque sino excepto salvo lamentablemente desgraciadamente
joiners: y e con pero además que donde
praising_idioms:
  - sin duda
  - sin lugar a dudas
  - no solo
  - no te lo pierdas
  - no os lo perdáis
  - no puede ser mejor
  - no se puede pedir más
  - nada que envidiar
  - como ninguno
  - como ninguna
  - de muerte
contrasting_idioms: [sin embargo, no obstante, un poco]
excess: demasiado demasiada demasiados demasiadas excesivamente
praise: >-
  buen bueno buena buenísimo buenísima bien genial excelente increíble fantástico maravilloso maravilla estupendo perfecto
  mejor encanta encantó encantador disfrutar agradable contento feliz impresionante recomiendo recomendable favorito
  bonito precioso espectacular magnífico excepcional satisfecho delicioso rico riquísimo sabroso fresco amable atento
  cómodo limpio fiable resistente impecable
complaint: >-
  mal malo mala malísimo peor terrible horrible horroroso fatal pésimo mediocre decepción decepcionante decepcionado
  decepcionó asqueroso asco odio desagradable inaceptable arrepiento evitar evitad inútil roto rota rompió rompieron
  defectuoso endeble carísimo estafa timo grosero maleducado antipático sucio rancio soso insípido grasiento incomible
  quemado lento ruidoso incómodo feo molesto frustrante basura lamentable problema queja fallo falla desastre
  sobrevalorado
expected: funciona sirve gusta gustó volver volveré vuelvo repetir disponible dura vale merece
fillers: >-
  quiero quisiera necesito gustaría busco buscando encontrar muestra dame dime saber sabes favor gracias vale también
  bastante algo algún alguna sitio lugar cosa tipo opción ofrecen sirven disponible quizá prefiero preferiblemente
  recomienda conocido famoso mejor buen bueno buena excelente genial perfecto tal ser puede gente reseña opinión dicen
