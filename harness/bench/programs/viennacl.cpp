#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#include <list>
#include <viennacl/linalg/norm_2.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>

#include "arguments.hpp"

int main(int argc, char **argv)
{
    arguments given(argc, argv);
    viennacl::matrix<float> matrix = viennacl::scalar_matrix<float>(32, 32, 0.5F);
    viennacl::vector<float> guess = viennacl::scalar_vector<float>(32, 1);
    std::list<viennacl::vector<float>> history;
    for (long pass = 0; pass < given.passes; pass++) {
        viennacl::vector<float> next = viennacl::linalg::prod(matrix, guess);
        guess = next / viennacl::linalg::norm_2(next);
        history.push_back(guess); // history
        if (given.mistake != "history" && history.size() > 10)
            history.pop_front();
        float *copy = new float[guess.size()]; // copy
        viennacl::fast_copy(guess.begin(), guess.end(), copy);
        if (given.mistake != "copy")
            delete[] copy;
    }
}
