definition module readings

// The means of each three readings in a row.
smooth :: !{#Int} -> {#Int}

describe :: !String !{#Int} -> String
