# k = round(m * value)
rule: fraction
value: 0.5
