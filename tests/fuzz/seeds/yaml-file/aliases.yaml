base: &b {x: 1, y: [true, ~, "a\tb"]}
list:
- <<: [*b, {z: 2}]
  x: !!str 3
- &k key: |
    text
- *k : 1
---
- -1.5e3
