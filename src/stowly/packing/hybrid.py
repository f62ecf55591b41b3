def consult_model(fleet, board, proposer, clock):
    pass
