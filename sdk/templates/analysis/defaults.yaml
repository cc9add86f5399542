analysis: {plugin: "@NAME@"}
