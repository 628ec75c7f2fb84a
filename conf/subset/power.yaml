# k = round(m ^ value)
rule: power
value: 0.7
