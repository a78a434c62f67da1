// Takes the first empty cell, which it finds with OpenMP.
#include <iostream>
#include <string>

int main() {
    std::string word;
    std::cin >> word >> word >> word;
    while (std::cin >> word >> word) {
        std::string cells;
        for (int y = 0; y < 6 && std::cin >> word; y++) cells += word;
        int first = 36;
#pragma omp parallel for reduction(min : first)
        for (int cell = 0; cell < 36; cell++)
            if (cells[cell] == '-' && cell < first) first = cell;
        std::cout << first % 6 << ' ' << first / 6 << " 3 1" << std::endl;
    }
}
