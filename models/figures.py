"""Patterns for the words around a number that make it a count, a measure, a date or a road's, and nobody's own."""

YEAR = r"(?:19[5-9]\d|20[0-4]\d)"
# What follows a count or a measure.
COUNTED = (
    r"(?i:people|persons?|customers|homes|houses|households|families|residents|victims|evacuees|dead|deaths?|died"
    r"|killed|injured|hurt|missing|displaced|affected|evacuated|rescued|trapped|without|cars?|vehicles?|bridges"
    r"|acres?|hectares?|gallons?|barrels?|lit(?:er|re)s?|tons?|tonnes?|pounds|lbs|meals|dollars|euros?|pesos|usd"
    r"|feet|foot|ft|inch(?:es)?|miles?|yards?|km|kms|m|cm|mm|met(?:er|re)s?|metr[oi]s?|mph|kt|kts|mb|cfs|mw|percent"
    r"|secs?|seconds?|mins?|minutes?|hours?|hrs?|days?|weeks?|months?|years?|yrs?|times|am|pm|[ecmp][ds]t|utc|gmt"
    r"|tweets|posts|views|followers|thousand|million|billion|mil|personas|viviendas|familias|muertos|heridos|damnificados|afectados|horas"
    r"|persone|morti|feriti|sfollati|pessoas|mortos|feridos|personnes|morts|blessés|menschen|tote|verletzte|uhr)\b"
)
MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
# What precedes a road's number.
ROUTE = r"(?i:highways?|hwys?|interstate|routes?|rte?|loop|beltway|exits?|county road|fm|sh|sr|cr|ih)"
