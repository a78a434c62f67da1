"""The rules of Go: captures, no suicide, positional superko and area scoring."""

BLACK = "X"
WHITE = "O"
EMPTY = "."
OPPONENT = {BLACK: WHITE, WHITE: BLACK}
COLUMNS = "ABCDEFGHJKLMNOPQRST"


class Board:
    """A point is a number: row * size + column, from A1 at the bottom left."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.cells = [EMPTY] * (size * size)
        self.past_positions = {"".join(self.cells)}
        self.points = {self.vertex(point): point for point in range(size * size)}

    def vertex(self, point: int) -> str:
        row, column = divmod(point, self.size)
        return f"{COLUMNS[column]}{row + 1}"

    def neighbours(self, point: int) -> list[int]:
        row, column = divmod(point, self.size)
        around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
        return [y * self.size + x for y, x in around if 0 <= y < self.size and 0 <= x < self.size]

    def region(self, cells: list[str], start: int) -> tuple[set[int], set[str]]:
        """The connected points that hold the same as `start`, and what is on their border."""
        points = {start}
        border = set()
        unvisited = [start]
        while unvisited:
            for neighbour in self.neighbours(unvisited.pop()):
                if cells[neighbour] != cells[start]:
                    border.add(cells[neighbour])
                elif neighbour not in points:
                    points.add(neighbour)
                    unvisited.append(neighbour)
        return points, border

    def play(self, colour: str, point: int) -> None:
        """An illegal move raises ValueError, and changes nothing."""
        if self.cells[point] != EMPTY:
            raise ValueError(f"{self.vertex(point)} is taken")
        cells = self.cells.copy()
        cells[point] = colour
        for neighbour in self.neighbours(point):
            if cells[neighbour] == OPPONENT[colour]:
                chain, border = self.region(cells, neighbour)
                if EMPTY not in border:
                    for captured in chain:
                        cells[captured] = EMPTY
        _, border = self.region(cells, point)
        if EMPTY not in border:
            raise ValueError(f"{self.vertex(point)} is suicide")
        position = "".join(cells)
        if position in self.past_positions:
            raise ValueError(f"{self.vertex(point)} repeats an earlier position (ko)")
        self.past_positions.add(position)
        self.cells = cells

    def remove(self, points: set[int]) -> None:
        for point in points:
            self.cells[point] = EMPTY

    def area(self, colour: str) -> int:
        """The stones of a colour, and the empty points that reach no other."""
        total = self.cells.count(colour)
        counted: set[int] = set()
        for point, cell in enumerate(self.cells):
            if cell == EMPTY and point not in counted:
                points, border = self.region(self.cells, point)
                counted |= points
                if border == {colour}:
                    total += len(points)
        return total
