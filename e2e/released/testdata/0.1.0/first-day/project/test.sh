echo 1..1; grep -qx 42 answer && echo ok 1 - answer || echo not ok 1 - answer
