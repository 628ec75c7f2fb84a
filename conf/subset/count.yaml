# k = value
rule: count
value: 10
