definition module waiting_boxes
:: T = N | T Real Real Real Real Real Real Real Real !T !Real
:: P = P Real Real Real Real Real Real Real Real | Q
g :: !Int Real Real Real Real Real Real Real Real -> T
loop :: !Int Real Real Real Real Real Real Real Real -> Real
