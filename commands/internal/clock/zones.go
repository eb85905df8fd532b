package clock

// zones lists, from the IANA time zone database (public domain), a POSIX rule,
// the first year from which it has held, and the zones that follow it.
const zones = `UTC0 0 Etc/UTC Universal Zulu
GMT0 0 Etc/GMT GMT
EST5 0 EST
MST7 0 MST
HST10 0 HST
CET-1CEST,M3.5.0,M10.5.0/3 1996 CET Europe/Paris Europe/Berlin Europe/Madrid Europe/Rome Europe/Amsterdam Europe/Brussels Europe/Zurich Europe/Vienna Europe/Stockholm Europe/Oslo Europe/Copenhagen Europe/Warsaw Europe/Prague Europe/Budapest
EET-2EEST,M3.5.0/3,M10.5.0/4 1996 EET Europe/Helsinki Europe/Athens Europe/Bucharest Europe/Kyiv Europe/Kiev
CST-8 1992 PRC Asia/Shanghai Asia/Chongqing Asia/Harbin
JST-9 1952 Japan Asia/Tokyo
<+08>-8 1982 Singapore Asia/Singapore Asia/Kuala_Lumpur
HKT-8 1980 Hongkong Asia/Hong_Kong
<+06>-6 1928 Asia/Urumqi
CST-8 1980 Asia/Macau Asia/Taipei
KST-9 1989 Asia/Seoul
PST-8 1991 Asia/Manila
<+07>-7 1921 Asia/Bangkok
WIB-7 1964 Asia/Jakarta
<+07>-7 1976 Asia/Ho_Chi_Minh
<+0630>-6:30 1946 Asia/Yangon
<+06>-6 2010 Asia/Dhaka
IST-5:30 1946 Asia/Kolkata Asia/Calcutta
<+0545>-5:45 1986 Asia/Kathmandu
<+0530>-5:30 2007 Asia/Colombo
PKT-5 2010 Asia/Karachi
<+05>-5 1992 Asia/Tashkent
<+04>-4 1920 Asia/Dubai
<+03>-3 1948 Asia/Riyadh
<+03>-3 1973 Asia/Qatar
<+0330>-3:30 2023 Asia/Tehran
IST-2IDT,M3.4.4/26,M10.5.0 2013 Asia/Jerusalem
GMT0BST,M3.5.0/1,M10.5.0 1996 Europe/London
IST-1GMT0,M10.5.0,M3.5.0/1 1996 Europe/Dublin
WET0WEST,M3.5.0/1,M10.5.0 1997 Europe/Lisbon
<+03>-3 2017 Europe/Istanbul
MSK-3 2015 Europe/Moscow
EST5EDT,M3.2.0,M11.1.0 2007 America/New_York America/Toronto America/Detroit US/Eastern
CST6CDT,M3.2.0,M11.1.0 2007 America/Chicago US/Central
MST7MDT,M3.2.0,M11.1.0 2007 America/Denver America/Edmonton US/Mountain
MST7 1968 America/Phoenix
PST8PDT,M3.2.0,M11.1.0 2007 America/Los_Angeles America/Vancouver US/Pacific
AKST9AKDT,M3.2.0,M11.1.0 2007 America/Anchorage
AST4ADT,M3.2.0,M11.1.0 2007 America/Halifax
NST3:30NDT,M3.2.0,M11.1.0 2007 America/St_Johns
CST6 2023 America/Mexico_City
<-05>5 1994 America/Bogota
<-05>5 1995 America/Lima
<-04>4<-03>,M9.1.6/24,M4.1.6/24 2023 America/Santiago
<-03>3 2020 America/Sao_Paulo
<-03>3 2010 America/Argentina/Buenos_Aires America/Buenos_Aires
HST10 1948 Pacific/Honolulu
NZST-12NZDT,M9.5.0,M4.1.0/3 2008 Pacific/Auckland
AEST-10AEDT,M10.1.0,M4.1.0/3 2008 Australia/Sydney Australia/Melbourne
AEST-10 1993 Australia/Brisbane
ACST-9:30ACDT,M10.1.0,M4.1.0/3 2008 Australia/Adelaide
ACST-9:30 1945 Australia/Darwin
AWST-8 2010 Australia/Perth
EET-2EEST,M4.5.5/0,M10.5.4/24 2023 Africa/Cairo
WAT-1 1920 Africa/Lagos
EAT-3 1943 Africa/Nairobi
SAST-2 1945 Africa/Johannesburg
GMT0 1956 Africa/Accra
GMT0 1969 Atlantic/Reykjavik`
