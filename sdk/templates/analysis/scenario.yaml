
variants:
  spread: {scorers: [least-allocated]}
  packed: {scorers: [most-allocated], policies: [idle-sleep]}
