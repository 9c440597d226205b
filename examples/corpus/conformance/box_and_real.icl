implementation module box_and_real
// A box that must stay, for a function too large to be copied, is not held as a Real too.
import Base

outer :: !Int -> Real
outer 0 = 0.0
outer n
	#! r = toReal n
	#! a0 = r + 0.5
	#! a1 = r + 1.5
	#! a2 = r + 2.5
	#! a3 = r + 3.5
	#! a4 = r + 4.5
	#! a5 = r + 5.5
	#! a6 = r + 6.5
	#! a7 = r + 7.5
	#! a8 = r + 8.5
	#! a9 = r + 9.5
	#! a10 = r + 10.5
	#! a11 = r + 11.5
	= inner n a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11

inner :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Real
inner n a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	#! s = large (n bitand 3) a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	#! t = outer (n - 1 + s - (n bitand 3))
	| n == -5 = t
	= t + total (s bitand 3) a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
		+ toReal (large (toInt t bitand 3) a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11)

total :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Real
total i a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	| i < 0 = 0.0
	| i == 0 = a0 + a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 + a9 + a10 + a11
	= 1.0 + total (i - 1) a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11

large :: !Int Real Real Real Real Real Real Real Real Real Real Real Real -> Int
large i a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 a10 a11
	| i == 0 = 0
	| i < 0 = toInt (0.0
		+ a0*a0*0.5 + a0*a1*1.5 + a0*a2*2.5 + a0*a3*3.5 + a0*a4*4.5 + a0*a5*5.5
		+ a0*a6*6.5 + a0*a7*7.5 + a0*a8*8.5 + a0*a9*9.5 + a0*a10*10.5 + a0*a11*11.5
		+ a1*a0*12.5 + a1*a1*13.5 + a1*a2*14.5 + a1*a3*15.5 + a1*a4*16.5 + a1*a5*17.5
		+ a1*a6*18.5 + a1*a7*19.5 + a1*a8*20.5 + a1*a9*21.5 + a1*a10*22.5 + a1*a11*23.5
		+ a2*a0*24.5 + a2*a1*25.5 + a2*a2*26.5 + a2*a3*27.5 + a2*a4*28.5 + a2*a5*29.5
		+ a2*a6*30.5 + a2*a7*31.5 + a2*a8*32.5 + a2*a9*33.5 + a2*a10*34.5 + a2*a11*35.5
		+ a3*a0*36.5 + a3*a1*37.5 + a3*a2*38.5 + a3*a3*39.5 + a3*a4*40.5 + a3*a5*41.5
		+ a3*a6*42.5 + a3*a7*43.5 + a3*a8*44.5 + a3*a9*45.5 + a3*a10*46.5 + a3*a11*47.5
		+ a4*a0*48.5 + a4*a1*49.5 + a4*a2*50.5 + a4*a3*51.5 + a4*a4*52.5 + a4*a5*53.5
		+ a4*a6*54.5 + a4*a7*55.5 + a4*a8*56.5 + a4*a9*57.5 + a4*a10*58.5 + a4*a11*59.5
		+ a5*a0*60.5 + a5*a1*61.5 + a5*a2*62.5 + a5*a3*63.5 + a5*a4*64.5 + a5*a5*65.5
		+ a5*a6*66.5 + a5*a7*67.5 + a5*a8*68.5 + a5*a9*69.5 + a5*a10*70.5 + a5*a11*71.5
		+ a6*a0*72.5 + a6*a1*73.5 + a6*a2*74.5 + a6*a3*75.5 + a6*a4*76.5 + a6*a5*77.5
		+ a6*a6*78.5 + a6*a7*79.5 + a6*a8*80.5 + a6*a9*81.5 + a6*a10*82.5 + a6*a11*83.5
		+ a7*a0*84.5 + a7*a1*85.5 + a7*a2*86.5 + a7*a3*87.5 + a7*a4*88.5 + a7*a5*89.5
		+ a7*a6*90.5 + a7*a7*91.5 + a7*a8*92.5 + a7*a9*93.5 + a7*a10*94.5 + a7*a11*95.5
		+ a8*a0*96.5 + a8*a1*97.5 + a8*a2*98.5 + a8*a3*99.5 + a8*a4*100.5 + a8*a5*101.5
		+ a8*a6*102.5 + a8*a7*103.5 + a8*a8*104.5 + a8*a9*105.5 + a8*a10*106.5 + a8*a11*107.5
		+ a9*a0*108.5 + a9*a1*109.5 + a9*a2*110.5 + a9*a3*111.5 + a9*a4*112.5 + a9*a5*113.5
		+ a9*a6*114.5 + a9*a7*115.5 + a9*a8*116.5 + a9*a9*117.5 + a9*a10*118.5 + a9*a11*119.5
		+ a10*a0*120.5 + a10*a1*121.5 + a10*a2*122.5 + a10*a3*123.5 + a10*a4*124.5 + a10*a5*125.5
		+ a10*a6*126.5 + a10*a7*127.5 + a10*a8*128.5 + a10*a9*129.5 + a10*a10*130.5 + a10*a11*131.5
		+ a11*a0*132.5 + a11*a1*133.5 + a11*a2*134.5 + a11*a3*135.5 + a11*a4*136.5 + a11*a5*137.5
		+ a11*a6*138.5 + a11*a7*139.5 + a11*a8*140.5 + a11*a9*141.5 + a11*a10*142.5 + a11*a11*143.5
		)
	= i

// Gives its argument, which no optimisation sees through.
opaque :: !Int -> Int
opaque n = if (n < 2) n (opaque (n / 2) + opaque (n - n / 2))

Start = toInt (outer (opaque 3000))
