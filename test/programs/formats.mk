programs += tree

$(OUT)/tree: tree.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -o $@ $< $(LINKED)
