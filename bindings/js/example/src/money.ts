function dollars(digits: number): (amount: number) => string {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  const format = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", ...options });
  return (amount) => format.format(amount);
}

export const hourly = dollars(3);
export const monthly = dollars(2);
