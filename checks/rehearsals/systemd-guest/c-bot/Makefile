# Builds examples/pentago.c, by way of tools that set owners.
bot: pentago.c calls.c
	$(CC) -o calls calls.c
	./calls
	$(CC) -o built pentago.c
	cp -p built copied
	tar -cf copied.tar copied
	tar -xf copied.tar --same-owner
	install -o "$$(id -u)" -g "$$(id -g)" copied $@
